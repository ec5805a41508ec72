/* Each step gets new pages from the kernel for its scratch array, and gives them back.

   Flags: -O2 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 5000000, STEPS = 20 };

static void smooth(int n, double *u) {
  double *flux = malloc(n * sizeof *flux);
  for (int i = 0; i < n - 1; i++)
    flux[i] = u[i + 1] - u[i];
  for (int i = 1; i < n - 1; i++)
    u[i] += 0.25 * (flux[i] - flux[i - 1]);
  free(flux);
}

int main(void) {
  double *u = malloc(N * sizeof *u);
  for (int i = 0; i < N; i++)
    u[i] = i & 7;
  for (int step = 0; step < STEPS; step++)
    smooth(N, u);
  printf("%.12f\n", u[N / 2]);
  free(u);
}
