/* It stays on one thread.

   Flags: -O2 -fopenmp */
#include <stdio.h>

enum { N = 300, STEPS = 500000 };
static double u[N], f[N];

int main(void) {
  for (int i = 0; i < N; i++)
    f[i] = i & 7;
  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < N; i++)
      u[i] = 0.5 * u[i] + f[i];
    f[step & 7] = u[8];
  }
  printf("%.12f\n", u[N / 2]);
}
