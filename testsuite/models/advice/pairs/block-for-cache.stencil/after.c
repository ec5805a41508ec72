/* In strips.

   Flags: -O3 -march=native */
#pragma perfmodel size(m = 12, n = 2000003)

#ifndef INNER_BLOCK
#define INNER_BLOCK 4096
#endif

static int least(int x, int y) {
  return x < y ? x : y;
}

void sweep(int m, int n, double b[restrict m][n], const double a[m][n]) {
  for (int ii = 1; ii < n - 1; ii += INNER_BLOCK) {
    int end = least(ii + INNER_BLOCK, n - 1);
    for (int j = 1; j < m - 1; j++)
      for (int i = ii; i < end; i++)
        b[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
  }
}
