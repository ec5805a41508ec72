/* Jacobi's iteration for Poisson's equation: a 2-D stencil that copies its results back. */

void poisson(int n, int steps, float h2, const float source[n][n], float u[n][n],
             float next[n][n]) {
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        next[y][x] =
            0.25F * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x] - h2 * source[y][x]);
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        u[y][x] = next[y][x];
  }
}
