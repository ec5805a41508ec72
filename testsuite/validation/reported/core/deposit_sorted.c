/* Weighted histogram of doubles, keys sorted (100 a bin).
     flags: -O2
     case: -D n=2000 */
#include "../case.h"

KERNEL void k(double *restrict sum, const int *key, const double *w, long n) {
  for (long i = 0; i < n; i++) // HOT
    sum[key[i]] += w[i];
}

int main(void) {
  long n = 2000;
  int *key = malloc(n * 4);
  double *w = reals(n), *sum = reals(20);
  for (long i = 0; i < n; i++)
    key[i] = i / 100;
  TIME(n, k(sum, key, w, n));
}
