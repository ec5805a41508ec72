/* Each step reads pages of zeros, and then writes them.

   Flags: -O2 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 5000000 };

int main(void) {
  double *u = malloc(N * sizeof *u);
  for (int i = 0; i < N; i++)
    u[i] = i & 7;
  for (int step = 0; step < 10; step++) {
    double *force = calloc(N, sizeof *force);
    for (int i = 1; i < N; i++)
      force[i] += u[i - 1] - u[i];
    for (int i = 0; i < N; i++)
      u[i] += 0.25 * force[i];
    free(force);
  }
  printf("%.12f\n", u[N / 2]);
  free(u);
}
