/* Each column is filtered from top to bottom: a walk across the rows that waits for `y`.

   Flags: -O3 */
#pragma perfmodel size(n = 500)

void filter(int n, double a[restrict n][n]) {
  for (int j = 0; j < n; j++) {
    double y = 0;
    for (int i = 0; i < n; i++)
      a[i][j] = y = 0.5 * y + 0.5 * a[i][j];
  }
}
