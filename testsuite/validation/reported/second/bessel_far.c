/* A Bessel function far from the origin.
     flags: -O2
     case: -D n=1000 */
#include "../case.h"

KERNEL void k(double *restrict y, const double *x, long n) {
  for (long i = 0; i < n; i++) // HOT
    y[i] = j0(50 * x[i]);
}

int main(void) {
  long n = 1000;
  double *x = reals(n), *y = reals(n);
  TIME(n, k(y, x, n));
}
