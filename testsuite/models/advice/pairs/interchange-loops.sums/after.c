/* Row by row.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 700)

void sums(int n, double s[restrict n], const double a[n][n]) {
  for (int i = 0; i < n; i++)
    s[i] = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      s[i] += a[j][i];
}
