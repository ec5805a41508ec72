/* With a `y` for each column, all of them advance together, along the rows and in vectors.

   Flags: -O3 */
#pragma perfmodel size(n = 500)

void filter(int n, double a[restrict n][n]) {
  double y[n];
  for (int j = 0; j < n; j++)
    y[j] = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = y[j] = 0.5 * y[j] + 0.5 * a[i][j];
}
