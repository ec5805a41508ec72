/* A test on a smooth field holds for the first third of it.
     flags: -O2
     case: -D n=30000 -D branch@{TEST}=0.33 -D pattern@{TEST}=regular */
#include "../case.h"

KERNEL void k(double *restrict speed, const double *flux, const double *depth, long n) {
  for (long i = 0; i < n; i++) // HOT
    if (depth[i] > 2)          // TEST
      speed[i] = flux[i] / depth[i];
}

int main(void) {
  long n = 30000;
  double *speed = reals(n), *flux = reals(n), *depth = reals(n);
  for (long i = 0; i < n; i++)
    depth[i] = 3 - 3.0 * (double)i / (double)n;
  TIME(n, k(speed, flux, depth, n));
}
