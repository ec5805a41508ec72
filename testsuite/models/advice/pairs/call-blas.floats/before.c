/* Dot products of rows, in single precision.

   Flags: -O3 -march=native -lopenblas */
#pragma perfmodel size(n = 300)

void multiply(int n, float c[restrict n][n], const float a[n][n], const float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[j][k];
      c[i][j] = 2 * sum;
    }
}
