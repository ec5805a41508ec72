/* A stencil in L2, whose arrays may overlap.

   Flags: -O2 */
#pragma perfmodel size(n = 150)

void smooth(int n, double b[n][n], const double a[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      b[i][j] = 0.5 * a[i][j] + 0.125 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
}
