/* Short rows that are reached through pointers, with plain stores.
     flags: -O3
     case: -D n=258 -D rows=46511 */
#include "../case.h"

KERNEL void plain(int rows, int n, double **r, double **v, double **u) {
  for (int j = 0; j < rows; j++)
    for (int i = 1; i < n - 1; i++) // HOT
      r[j][i] = v[j][i] - 3 * u[j][i];
}

static double **table(int rows, int n) {
  double **t = malloc(8L * rows);
  for (int j = 0; j < rows; j++) {
    t[j] = malloc(8L * n);
    for (int i = 0; i < n; i++)
      t[j][i] = 1;
  }
  return t;
}

int main(void) {
  int n = 258, rows = 12000000 / n;
  double **r = table(rows, n), **v = table(rows, n), **u = table(rows, n);
  TIME(rows * (n - 2.), plain(rows, n, r, v, u));
}
