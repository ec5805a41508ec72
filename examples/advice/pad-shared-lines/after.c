/* Each thread's sum has a line of its own.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 100000)

#include <omp.h>

enum { MOST_THREADS = 1024, APART = 16 };
double sums[MOST_THREADS * APART];

void moments(int n, const double x[n]) {
#pragma omp parallel
  {
    double *own = &sums[omp_get_thread_num() * APART];
#pragma omp for
    for (int i = 0; i < n; i++) {
      own[0] += x[i];
      own[1] += x[i] * x[i];
    }
  }
}
