/* A matrix product in vectors.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 400)

void multiply(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
