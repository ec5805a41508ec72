/* Table CRC, a byte at a time, 40 MB.
     flags: -O2
     case: -D n=40000000 */
#include "../case.h"

uint32_t table[4][256];
KERNEL uint32_t k(uint32_t c, const uint8_t *p, long n) {
  for (long i = 0; i < n; i++) // HOT
    c = table[0][(c ^ p[i]) & 255] ^ c >> 8;
  return c;
}

int main(void) {
  long n = 40000000;
  uint8_t *p = malloc(n);
  for (long i = 0; i < n; i++)
    p[i] = rnd();
  for (int i = 0; i < 1024; i++)
    table[i / 256][i % 256] = rnd();
  TIME(n, k(1, p, n));
}
