/* Slightly longer rows spread a column over all the sets.

   Flags: -O2 */
#pragma perfmodel size(n = 512)

#ifndef PADDING
#define PADDING 8
#endif

void transpose(int n, double b[restrict n][n], const double a[n][n + PADDING]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = a[j][i];
}
