/* In the order i, k, j.

   Flags: -O3 */
#pragma perfmodel size(n = 400)

void solve(int n, double x[restrict n][n], const double u[n][n], const double b[n][n]) {
  double w[n];
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      w[j] = b[i][j];
    for (int k = 0; k < n; k++) {
      x[i][k] = w[k] / (n + u[k][k]);
      for (int j = k + 1; j < n; j++)
        w[j] -= x[i][k] * u[k][j];
    }
  }
}
