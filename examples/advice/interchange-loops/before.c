/* A matrix product whose innermost loop walks down a column of `b`, and waits for its sum.

   Flags: -O2 */
#pragma perfmodel size(n = 500)

void multiply(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
