/* A transposition.  A column of `a` needs more lines and pages than the caches and the TLB hold.

   Flags: -O2 */
#pragma perfmodel size(m = 1000, n = 16000)

void transpose(int m, int n, double b[restrict m][n], const double a[n][m]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = a[j][i];
}
