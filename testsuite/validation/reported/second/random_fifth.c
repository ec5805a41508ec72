/* A fifth of the particles, at random, take a step.
     flags: -O2
     case: -D n=200000 -D branch@{TEST}=0.2 -D pattern@{TEST}=random */
#include "../case.h"

KERNEL void k(double *restrict x, const double *chance, long n) {
  for (long i = 0; i < n; i++) // HOT
    if (chance[i] < 0.7)       // TEST
      x[i] = 3 - x[i];
}

int main(void) {
  long n = 200000;
  double *x = reals(n), *chance = reals(n);
  TIME(n, k(x, chance, n));
}
