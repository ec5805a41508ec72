/* Two orders of the same matrix product.  The first walks down the columns of b, and needs a
   cache line for every element. */
#include <stdio.h>

enum { N = 1500 };

double a[N][N], b[N][N], c[N][N];

void multiply_ijk(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void multiply_ikj(void) {
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv) {
  (argc > 1 && argv[1][1] == 'j' ? multiply_ijk : multiply_ikj)();
  printf("%g\n", c[0][0]);
  return 0;
}
