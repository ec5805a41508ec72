/* A delay of 3 floats, given as a size, fails the test of the vector loop.
     flags: -O3 -march=native
     case: -D n=4000 -D lag=3 */
#include "../case.h"

KERNEL void k(float *y, const float *restrict x, long n, long lag) {
  for (long i = lag; i < n; i++) // HOT
    y[i] = x[i] + 0.5F * y[i - lag];
}

int main(void) {
  long n = 4000, lag = 3;
  float *x = malloc(4 * n), *y = malloc(4 * n);
  for (long i = 0; i < n; i++)
    x[i] = y[i] = (float)unit();
  TIME(n - lag, k(y, x, n, lag));
}
