/* A five-point stencil whose rows fit no cache.

   Flags: -O3 -march=native */
#pragma perfmodel size(m = 12, n = 2000003)

void sweep(int m, int n, double b[restrict m][n], const double a[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      b[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}
