/* Each thread updates its own element of one line, and has to read it again.
     flags: -O2 -fopenmp
     case: -D n=200000 --cores 2 */
#include "../case.h"

#include <omp.h>

KERNEL void k(double *totals, double *x, long n) {
#pragma omp parallel num_threads(2)
  {
    int me = omp_get_thread_num();
#pragma omp for
    for (long i = 0; i < n; i++) { // HOT
      x[i] = 2 - x[i];
      totals[me] += x[i];
    }
  }
}

int main(void) {
  long n = 200000;
  double *x = reals(n), *totals = aligned_alloc(256, 256);
  memset(totals, 0, 256);
  TIME(n, k(totals, x, n));
}
