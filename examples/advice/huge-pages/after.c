/* The same program, for which malloc asks for huge pages.

   Environment: GLIBC_TUNABLES=glibc.malloc.hugetlb=1
   Flags: -O2 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 16000000, STEPS = 4 };

int main(void) {
  double *x = malloc(N * sizeof *x), *y = malloc(N * sizeof *y);
  for (int i = 0; i < N; i++)
    x[i] = y[i] = i & 7;
  for (int step = 0; step < STEPS; step++)
    for (int i = 0; i < N; i++)
      y[i] = 0.5 * y[i] + x[i];
  printf("%.12f\n", y[N / 2 + 1]);
  free(x);
  free(y);
}
