/* An automaton with a table of 4 KiB reads 40 MB.
     flags: -O2
     case: -D n=40000000 */
#include "../case.h"

unsigned char next[16][256];
KERNEL unsigned k(const unsigned char *text, long n) {
  unsigned state = 0;
  for (long i = 0; i < n; i++) // HOT
    state = next[state][text[i]];
  return state;
}

int main(void) {
  long n = 40000000;
  unsigned char *text = malloc(n);
  for (long i = 0; i < n; i++)
    text[i] = rnd();
  for (int i = 0; i < 16 * 256; i++)
    next[i / 256][i % 256] = rnd() % 16;
  TIME(n, k(text, n));
}
