/* y[i] = exp(-x[i]), x about 1.
     flags: -Ofast -march=native
     case: -D n=1000 */
#include "../case.h"

KERNEL void k(double *restrict y, const double *x, long n) {
  for (long i = 0; i < n; i++) // HOT
    y[i] = exp(-x[i]);
}

int main(void) {
  long n = 1000;
  double *x = reals(n), *y = reals(n);
  for (long i = 0; i < n; i++)
    x[i] *= 1;
  TIME(n, k(y, x, n));
}
