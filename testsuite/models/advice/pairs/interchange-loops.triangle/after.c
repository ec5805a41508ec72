/* Row by row.

   Flags: -O2 */
#pragma perfmodel size(n = 4000)

void add(int n, double a[restrict n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i][j] += b[i][j];
}
