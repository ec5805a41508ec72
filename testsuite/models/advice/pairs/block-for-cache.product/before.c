/* A matrix product whose right factor is in memory.

   Flags: -O3 -march=native */
#pragma perfmodel size(m = 24, n = 3000)

void multiply(int m, int n, double c[restrict m][n], const double a[m][n], const double b[n][n]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
