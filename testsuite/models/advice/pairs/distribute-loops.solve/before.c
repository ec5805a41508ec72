/* The left half of LU in dot-product order: a triangular solve for each row.

   Flags: -O3 */
#pragma perfmodel size(n = 400)

void solve(int n, double x[restrict n][n], const double u[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double w = b[i][j];
      for (int k = 0; k < j; k++)
        w -= x[i][k] * u[k][j];
      x[i][j] = w / (n + u[j][j]);
    }
}
