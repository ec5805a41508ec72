/* Sums in halving steps, as a kernel for a GPU would.
     flags: -O2
     case: -D n=200 -D m=1024 */
#include "../case.h"

KERNEL void k(double *restrict out, const double *restrict x, long n, long m) {
  for (long i = 0; i < n; i++) { // HOT
    double s = 0;
    for (long step = m; step > 0; step >>= 1)
      s += x[i + step];
    out[i] = s;
  }
}

int main(void) {
  long n = 200, m = 1024;
  double *x = reals(n + m + 1), *out = reals(n);
  TIME(n, k(out, x, n, m));
}
