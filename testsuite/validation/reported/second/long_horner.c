/* Horner's rule in long double.
     flags: -O2
     case: -D n=1000 */
#include "../case.h"

KERNEL long double k(const double *c, long n, long double x) {
  long double s = 0;
  for (long i = 0; i < n; i++) // HOT
    s = s * x + c[i];
  return s;
}

int main(void) {
  long n = 1000;
  double *c = reals(n);
  TIME(n, k(c, n, 0.5L));
}
