/* A matrix product in its best order of loops, which still loads and stores for each operation.

   Flags: -O2 */
#pragma perfmodel size(n = 300)

void multiply(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
