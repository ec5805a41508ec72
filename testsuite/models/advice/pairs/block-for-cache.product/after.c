/* In blocks.

   Flags: -O3 -march=native */
#pragma perfmodel size(m = 24, n = 3000)

#ifndef INNER_BLOCK
#define INNER_BLOCK 64
#endif
#ifndef OUTER_BLOCK
#define OUTER_BLOCK 64
#endif

static int least(int x, int y) {
  return x < y ? x : y;
}

void multiply(int m, int n, double c[restrict m][n], const double a[m][n], const double b[n][n]) {
  for (int kk = 0; kk < n; kk += OUTER_BLOCK)
    for (int jj = 0; jj < n; jj += INNER_BLOCK) {
      int k_end = least(kk + OUTER_BLOCK, n);
      int j_end = least(jj + INNER_BLOCK, n);
      for (int i = 0; i < m; i++)
        for (int k = kk; k < k_end; k++)
          for (int j = jj; j < j_end; j++)
            c[i][j] += a[i][k] * b[k][j];
    }
}
