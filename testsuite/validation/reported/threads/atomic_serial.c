/* Atomic add in a serial loop.
     flags: -O2
     case: -D n=2000 */
#include "../case.h"

KERNEL void k(long *s, const long *x, long n) {
  for (long i = 0; i < n; i++) // HOT
    __atomic_fetch_add(s, x[i], __ATOMIC_RELAXED);
}

int main(void) {
  long n = 2000, *x = calloc(n, 8), s = 0;
  TIME(n, k(&s, x, n));
}
