/* Square roots in dynamic chunks of 16.
     flags: -O2 -fopenmp -fno-math-errno
     case: -D n=100000 --cores 2 */
#include "../case.h"

KERNEL void k(double *restrict y, const double *x, long n) {
#pragma omp parallel for num_threads(2) schedule(dynamic, 16)
  for (long i = 0; i < n; i++) // HOT
    y[i] = sqrt(x[i]);
}

int main(void) {
  long n = 100000;
  double *x = reals(n), *y = reals(n);
  TIME(n, k(y, x, n));
}
