/* A filter on random data, with the share of the branch given as 0.5.
     flags: -O2
     case: -D n=400000 -D branch@{TAKEN}=0.5 */
#include "../case.h"

KERNEL long k(int *restrict out, const int *v, long n, int limit) {
  long kept = 0;
  for (long i = 0; i < n; i++) // HOT
    if (v[i] >= limit)
      out[kept++] = v[i]; // TAKEN
  return kept;
}

int main(void) {
  long n = 400000;
  int *v = malloc(n * 4), *out = malloc(n * 4);
  for (long i = 0; i < n; i++)
    v[i] = rnd() >> 20 & 255;
  TIME(n, k(out, v, n, 128));
}
