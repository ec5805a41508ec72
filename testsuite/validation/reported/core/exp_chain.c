/* A recurrence through exp.
     flags: -O2
     case: -D n=1000 */
#include "../case.h"

KERNEL double k(const double *x, long n, double s) {
  for (long i = 0; i < n; i++) // HOT
    s = exp(-s * x[i]);
  return s;
}

int main(void) {
  long n = 1000;
  double *x = reals(n);
  TIME(n, k(x, n, 0.5));
}
