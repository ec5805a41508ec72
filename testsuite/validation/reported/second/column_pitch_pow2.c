/* Scales the columns of a matrix whose pitch is 2 KiB.
     flags: -O2
     case: -D m=300 -D n=256 */
#include "../case.h"

KERNEL void k(long m, long n, double *a, const double *restrict d) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++) // HOT
      a[i * n + j] = d[i] - a[i * n + j];
}

int main(void) {
  long m = 300, n = 256;
  double *a = reals(m * n), *d = reals(m);
  TIME(m * n, k(m, n, a, d));
}
