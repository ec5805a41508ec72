/* A sum per thread in an array, 8 bytes apart, 2 threads.
     flags: -O2 -fopenmp
     case: -D n=400000 --cores 2 */
#include "../case.h"

#include <omp.h>

KERNEL void k(double *part, const double *x, long n) {
#pragma omp parallel num_threads(2)
  {
    int me = omp_get_thread_num();
#pragma omp for
    for (long i = 0; i < n; i++) // HOT
      part[1 * me] += x[i] * x[i];
  }
}

int main(void) {
  long n = 400000;
  double *x = reals(n), *part = aligned_alloc(256, 256);
  memset(part, 0, 256);
  TIME(n, k(part, x, n));
}
