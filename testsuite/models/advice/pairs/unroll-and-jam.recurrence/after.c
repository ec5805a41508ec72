/* Several rows, which divide n, wait together.

   Flags: -O2 */
#pragma perfmodel size(n = 600)

#ifndef JAM
#define JAM 8
#endif

void smooth(int n, double a[restrict n][n]) {
  for (int i = 0; i < n; i += JAM) {
    double last[JAM];
#pragma GCC unroll 8
    for (int u = 0; u < JAM; u++)
      last[u] = a[i + u][0];
    for (int j = 1; j < n; j++)
#pragma GCC unroll 8
      for (int u = 0; u < JAM; u++)
        a[i + u][j] = last[u] = 0.5 * a[i + u][j] + 0.5 * last[u];
  }
}
