/* A large scratch array that is allocated and freed at each step, or kept.
     flags: -O3 -march=native
     case: -D n=8000000
     case -DKEPT: -D n=8000000
     whole */
#include "../case.h"

enum { STEPS = 24 };

KERNEL void fill(int n, double *restrict t, const double *restrict x) {
  for (int i = 0; i < n; i++) // HOT
    t[i] = 2 * x[i];
}

int main(void) {
  double start = now();
  int n = 8000000;
  double *x = malloc(8L * n), *t = malloc(8L * n);
  for (int i = 0; i < n; i++)
    x[i] = 1;
  for (int step = 0; step < STEPS; step++) {
    fill(n, t, x);
#ifndef KEPT
    free(t);
    t = malloc(8L * n);
#endif
  }
  free(t);
  free(x);
  printf("%.4f\n", (now() - start) * 1e9 / n / STEPS);
}
