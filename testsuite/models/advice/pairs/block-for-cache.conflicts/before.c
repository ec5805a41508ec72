/* A transposition at a power of two.

   Flags: -O2 */
#pragma perfmodel size(n = 512)

void transpose(int n, double b[restrict n][n], const double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = a[j][i];
}
