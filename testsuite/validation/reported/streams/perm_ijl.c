/* y[l][j] += a[l][i]*f[i][j], order ijl, s=4, n=2.5e6.
     flags: -O3 -march=native
     case: -D n=2500000 -D s=4 */
#include "../case.h"

KERNEL void k(long n, long s, double (*restrict y)[n], double (*restrict f)[n],
              double (*restrict a)[s]) {
  for (long i = 0; i < s; i++) // HOT
    for (long j = 0; j < n; j++)
      for (long l = 0; l < s; l++)
        y[l][j] += a[l][i] * f[i][j];
}

int main(void) {
  long n = 2500000, s = 4;
  void *y = reals(n * s), *f = reals(n * s), *a = reals(s * s);
  TIME(s, k(n, s, y, f, a));
}
