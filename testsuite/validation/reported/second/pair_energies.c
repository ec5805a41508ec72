/* A triangle of pairs under a static schedule.
     flags: -O2 -fopenmp
     case: -D n=2000 --cores 2 */
#include "../case.h"

KERNEL void k(double *restrict e, const double *x, long n) {
#pragma omp parallel for num_threads(2)
  for (long i = 0; i < n; i++) { // HOT
    double s = 0;
    for (long j = 0; j < i; j++)
      s += 1 / (x[i] + x[j]);
    e[i] = s;
  }
}

int main(void) {
  long n = 2000;
  double *x = reals(n), *e = reals(n);
  TIME(n, k(e, x, n));
}
