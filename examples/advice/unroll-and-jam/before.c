/* Each row waits for its own sum, and loads all of `x`.

   Flags: -O2 */
#pragma perfmodel size(n = 600)

void apply(int n, double y[restrict n], const double a[n][n], const double x[n]) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    y[i] = sum;
  }
}
