/* Each row waits for its last element.

   Flags: -O2 */
#pragma perfmodel size(n = 600)

void smooth(int n, double a[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = 0.5 * a[i][j] + 0.5 * a[i][j - 1];
}
