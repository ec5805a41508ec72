/* In register blocks, which divide n.

   Flags: -O3 -march=native */
#pragma perfmodel size(n = 400)

#ifndef JAM
#define JAM 2
#define SECOND_JAM 4
#endif

void multiply(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i += JAM)
    for (int k = 0; k < n; k += SECOND_JAM) {
      double factor[JAM][SECOND_JAM];
#pragma GCC unroll 8
      for (int u = 0; u < JAM; u++)
#pragma GCC unroll 8
        for (int v = 0; v < SECOND_JAM; v++)
          factor[u][v] = a[i + u][k + v];
      for (int j = 0; j < n; j++) {
        double shared[SECOND_JAM];
#pragma GCC unroll 8
        for (int v = 0; v < SECOND_JAM; v++)
          shared[v] = b[k + v][j];
#pragma GCC unroll 8
        for (int u = 0; u < JAM; u++) {
          double sum = c[i + u][j];
#pragma GCC unroll 8
          for (int v = 0; v < SECOND_JAM; v++)
            sum += factor[u][v] * shared[v];
          c[i + u][j] = sum;
        }
      }
    }
}
