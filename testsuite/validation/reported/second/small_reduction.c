/* A parallel dot product of 1000 elements.
     flags: -O2 -fopenmp
     case: -D n=1000 --cores 2 */
#include "../case.h"

KERNEL double k(const double *x, const double *y, long n) {
  double s = 0;
#pragma omp parallel for num_threads(2) reduction(+ : s)
  for (long i = 0; i < n; i++) // HOT
    s += x[i] * y[i];
  return s;
}

int main(void) {
  long n = 1000;
  double *x = reals(n), *y = reals(n);
  TIME(n, k(x, y, n));
}
