/* Adds up five long rows in a short inner loop.
     flags: -O2
     case: -D n=4000000 -D rows=5 */
#include "../case.h"

KERNEL void k(long n, long rows, double *restrict sum, const double *a) {
  for (long i = 0; i < n; i++) { // HOT
    double s = 0;
    for (long r = 0; r < rows; r++)
      s += a[r * n + i] * a[r * n + i];
    sum[i] = s;
  }
}

int main(void) {
  long n = 4000000, rows = 5;
  double *a = reals(n * rows), *sum = reals(n);
  TIME(n, k(n, rows, sum, a));
}
