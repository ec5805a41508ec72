/* The restriction of a grid whose rows are reached through pointers.
     flags: -O3 -march=native
     case: -D m=129 */
#include "../case.h"

double line[1024];
KERNEL void coarsen(int m, double ***g) {
  for (int k = 0; k < m; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < m; i++) // HOT
        line[i] += g[2 * k][2 * j][2 * i] + g[2 * k][2 * j + 1][2 * i] +
                   g[2 * k + 1][2 * j][2 * i] + g[2 * k + 1][2 * j + 1][2 * i];
}

int main(void) {
  int n = 258;
  double ***g = malloc(8L * n);
  for (int k = 0; k < n; k++) {
    g[k] = malloc(8L * n);
    for (int j = 0; j < n; j++) {
      g[k][j] = malloc(8L * n);
      for (int i = 0; i < n; i++)
        g[k][j][i] = 1;
    }
  }
  TIME(129. * 129 * 129, coarsen(n / 2, g));
}
