/* With j innermost, the loop runs along the rows of `b` and `c`.

   Flags: -O2 */
#pragma perfmodel size(n = 500)

void multiply(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
