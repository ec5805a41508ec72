/* Several rows share each load of `x`, and their sums overlap.  No sum changes its order.

   Flags: -O2 */
#pragma perfmodel size(n = 600)

#ifndef JAM
#define JAM 8
#endif

static inline void rows(int count, int n, double *restrict y, const double a[][n],
                        const double *x) {
  double sum[JAM] = {0};
  for (int j = 0; j < n; j++) {
    double shared = x[j];
#pragma GCC unroll 8
    for (int u = 0; u < count; u++)
      sum[u] += a[u][j] * shared;
  }
#pragma GCC unroll 8
  for (int u = 0; u < count; u++)
    y[u] = sum[u];
}

void apply(int n, double y[restrict n], const double a[n][n], const double x[n]) {
  int whole = n - n % JAM;
  for (int i = 0; i < whole; i += JAM)
    rows(JAM, n, y + i, a + i, x);
  for (int i = whole; i < n; i++)
    rows(1, n, y + i, a + i, x);
}
