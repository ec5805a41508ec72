/* Daxpy with schedule(dynamic), 2 threads.
     flags: -O2 -fopenmp
     case: -D n=200000 --cores 2 */
#include "../case.h"

KERNEL void k(double *restrict y, const double *restrict x, long n) {
#pragma omp parallel for num_threads(2) schedule(dynamic)
  for (long i = 0; i < n; i++) // HOT
    y[i] += 1e-9 * x[i];
}

int main(void) {
  long n = 200000;
  double *x = reals(n), *y = reals(n);
  TIME(n, k(y, x, n));
}
