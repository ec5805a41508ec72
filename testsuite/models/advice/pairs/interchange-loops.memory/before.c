/* Columns of matrices in memory.

   Flags: -O2 */
#pragma perfmodel size(n = 3001)

void add(int n, double b[restrict n][n], const double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j][i] += a[j][i];
}
