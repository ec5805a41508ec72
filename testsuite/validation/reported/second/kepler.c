/* Fixed-point steps of Kepler's equation: a chain through sin.
     flags: -O2
     case: -D n=1000 */
#include "../case.h"

KERNEL double k(const double *mean, long n, double e) {
  for (long i = 0; i < n; i++) // HOT
    e = 0.4 * mean[i] + 0.2 * sin(e);
  return e;
}

int main(void) {
  long n = 1000;
  double *mean = reals(n);
  TIME(n, k(mean, n, 0.5));
}
