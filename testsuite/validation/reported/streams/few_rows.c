/* Sum of 4 long rows, the loop over the rows innermost.
     flags: -O2
     case: -D n=2500000 -D s=4 */
#include "../case.h"

KERNEL void k(double *restrict y, const double *restrict f, long n, long s) {
  for (long j = 0; j < n; j++) { // HOT
    double t = 0;
    for (long i = 0; i < s; i++)
      t += f[i * n + j];
    y[j] = t;
  }
}

int main(void) {
  long n = 2500000, s = 4;
  double *y = reals(n), *f = reals(n * s);
  TIME(n, k(y, f, n, s));
}
