/* A loop whose own data fits the last cache, in a time step over 32 fields, and alone.
     flags: -O3 -march=native
     case -DFIELDS=32: -D n=600000
     case -DFIELDS=2: -D n=600000 */
#include "../case.h"

#ifndef FIELDS
#define FIELDS 32
#endif

KERNEL void average(int n, double *restrict a, const double *restrict b) {
  for (int i = 0; i < n - 1; i++) // HOT
    a[i] = 0.5 * (b[i] + b[i + 1]);
}

enum { N = 600000 };
double *f[FIELDS];
KERNEL void step(void) {
  for (int k = 0; k < FIELDS; k += 2)
    average(N, f[k], f[k + 1]);
}

int main(void) {
  for (int k = 0; k < FIELDS; k++) {
    f[k] = malloc(8L * N);
    for (int i = 0; i < N; i++)
      f[k][i] = i;
  }
  TIME(N * (FIELDS / 2.), step());
}
