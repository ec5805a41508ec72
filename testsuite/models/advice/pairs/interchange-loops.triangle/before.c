/* A lower triangle, column by column.

   Flags: -O2 */
#pragma perfmodel size(n = 4000)

void add(int n, double a[restrict n][n], const double b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++)
      a[i][j] += b[i][j];
}
