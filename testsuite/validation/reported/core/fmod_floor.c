/* y[i] = x[i] - 6.283185307179586 * floor(x[i] * 0.15915494309189535), x about 1e6.
     flags: -O2
     case: -D n=1000 */
#include "../case.h"

KERNEL void k(double *restrict y, const double *x, long n) {
  for (long i = 0; i < n; i++) // HOT
    y[i] = x[i] - 6.283185307179586 * floor(x[i] * 0.15915494309189535);
}

int main(void) {
  long n = 1000;
  double *x = reals(n), *y = reals(n);
  for (long i = 0; i < n; i++)
    x[i] *= 1e6;
  TIME(n, k(y, x, n));
}
