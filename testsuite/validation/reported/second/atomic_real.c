/* A sum of doubles by an atomic update.
     flags: -O2 -fopenmp
     case: -D n=100000 --cores 2 */
#include "../case.h"

KERNEL double k(const double *x, long n) {
  double s = 0;
#pragma omp parallel for num_threads(2)
  for (long i = 0; i < n; i++) { // HOT
#pragma omp atomic
    s += x[i] * x[i];
  }
  return s;
}

int main(void) {
  long n = 100000;
  double *x = reals(n);
  TIME(n, k(x, n));
}
