/* Each thread's sums have lines of their own.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 100000)

#include <omp.h>

enum { MOST_THREADS = 1024, APART = 16 };
long sums[MOST_THREADS * APART];

double spread(int n, const long x[n]) {
  long all = 0;
#pragma omp parallel reduction(+ : all)
  {
    long *own = &sums[omp_get_thread_num() * APART];
    own[0] = own[1] = 0;
#pragma omp for
    for (int i = 0; i < n; i++)
      own[x[i] & 1] += x[i];
    all += own[1] - own[0];
  }
  return (double)all;
}
