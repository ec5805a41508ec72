/* Padded.

   Flags: -O2 */
#pragma perfmodel size(m = 128, n = 256)

#ifndef PADDING
#define PADDING 8
#endif

void scale(int m, int n, double a[m][n + PADDING], const double s[restrict n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++)
      a[j][i] = s[i] - a[j][i];
}
