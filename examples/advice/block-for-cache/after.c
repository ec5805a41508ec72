/* In blocks, each line of `a` is used up while it is in the cache.

   Flags: -O2 */
#pragma perfmodel size(n = 3000)

#ifndef INNER_BLOCK
#define INNER_BLOCK 64
#endif
#ifndef OUTER_BLOCK
#define OUTER_BLOCK n
#endif

static int least(int x, int y) {
  return x < y ? x : y;
}

void transpose(int n, double b[restrict n][n], const double a[n][n]) {
  for (int ii = 0; ii < n; ii += OUTER_BLOCK)
    for (int jj = 0; jj < n; jj += INNER_BLOCK)
      for (int i = ii; i < least(ii + OUTER_BLOCK, n); i++)
        for (int j = jj; j < least(jj + INNER_BLOCK, n); j++)
          b[i][j] = a[j][i];
}
