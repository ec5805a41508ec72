/* In blocks.

   Flags: -O2 */
#pragma perfmodel size(n = 512)

#ifndef INNER_BLOCK
#define INNER_BLOCK 64
#endif
#ifndef OUTER_BLOCK
#define OUTER_BLOCK 64
#endif

static int least(int x, int y) {
  return x < y ? x : y;
}

void transpose(int n, double b[restrict n][n], const double a[n][n]) {
  for (int ii = 0; ii < n; ii += OUTER_BLOCK)
    for (int jj = 0; jj < n; jj += INNER_BLOCK) {
      int i_end = least(ii + OUTER_BLOCK, n);
      int j_end = least(jj + INNER_BLOCK, n);
      for (int i = ii; i < i_end; i++)
        for (int j = jj; j < j_end; j++)
          b[i][j] = a[j][i];
    }
}
