/* In blocks, each line of `a` is used up while it is in the cache.

   Flags: -O2 */
#pragma perfmodel size(m = 1000, n = 16000)

#ifndef INNER_BLOCK
#define INNER_BLOCK 64
#endif
#ifndef OUTER_BLOCK
#define OUTER_BLOCK m
#endif

static int least(int x, int y) {
  return x < y ? x : y;
}

void transpose(int m, int n, double b[restrict m][n], const double a[n][m]) {
  for (int ii = 0; ii < m; ii += OUTER_BLOCK)
    for (int jj = 0; jj < n; jj += INNER_BLOCK)
      for (int i = ii; i < least(ii + OUTER_BLOCK, m); i++)
        for (int j = jj; j < least(jj + INNER_BLOCK, n); j++)
          b[i][j] = a[j][i];
}
