/* A team for a small grid.

   Flags: -O2 -fopenmp */
#pragma perfmodel size(n = 16)

void smooth(int n, double b[restrict n][n], const double a[n][n]) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
}
