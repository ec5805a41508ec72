/* A row of the result at a time.

   Flags: -O3 */
#pragma perfmodel size(n = 400)

void covariance(int n, double c[restrict n][n], const double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = i; j < n; j++)
      c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = i; j < n; j++)
        c[i][j] += a[k][i] * a[k][j];
    for (int j = i; j < n; j++)
      c[i][j] /= n - 1;
  }
}
