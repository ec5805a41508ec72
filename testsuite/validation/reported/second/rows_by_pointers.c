/* Averages pairs of rows that are reached through pointers.
     flags: -O2
     case: -D m=2500 -D n=4000 */
#include "../case.h"

KERNEL void k(int m, int n, double **coarse, double **fine) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) // HOT
      coarse[j][i] = 0.5 * (fine[2 * j][i] + fine[2 * j + 1][i]);
}

int main(void) {
  int m = 2500, n = 4000;
  double **coarse = malloc(8L * m), **fine = malloc(16L * m);
  for (int j = 0; j < 2 * m; j++)
    fine[j] = reals(n);
  for (int j = 0; j < m; j++)
    coarse[j] = reals(n);
  TIME((double)m * n, k(m, n, coarse, fine));
}
