/* Products modulo a run-time 30-bit prime, 64-bit division.
     flags: -O2
     case: -D n=1000 */
#include "../case.h"

KERNEL void k(uint64_t *restrict c, const uint64_t *a, const uint64_t *b, long n, uint64_t m) {
  for (long i = 0; i < n; i++) // HOT
    c[i] = a[i] * b[i] % m;
}

int main(void) {
  long n = 1000;
  uint64_t *a = malloc(n * 8), *b = malloc(n * 8), *c = malloc(n * 8);
  for (long i = 0; i < n; i++)
    a[i] = rnd() % 1000000007, b[i] = rnd() % 1000000007;
  TIME(n, k(c, a, b, n, 1000000007));
}
