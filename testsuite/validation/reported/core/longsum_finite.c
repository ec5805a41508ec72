/* Long double sum, finite.
     flags: -O2
     case: -D n=2000 */
#include "../case.h"

KERNEL long double k(const double *x, long n) {
  long double s = 0;
  for (long i = 0; i < n; i++) // HOT
    s += x[i];
  return s;
}

int main(void) {
  long n = 2000;
  double *x = reals(n);
  TIME(n, k(x, n));
}
