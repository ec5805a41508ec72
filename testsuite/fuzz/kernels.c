/* The loops that fuzzed machines and sizes are tried on.  seeds/sizes/ names their lines. */
void relax(int n, int steps, float *a, float *b) {
  for (int t = 0; t < steps; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[j * n + i] =
            a[j * n + i - 1] + a[j * n + i + 1] + a[(j - 1) * n + i] + a[(j + 1) * n + i];
    float *old = a;
    a = b;
    b = old;
  }
}

void multiply(int n, int m, double c[n][m], double a[n][n], double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void gather(int n, const int *start, const int *column, const double *x, double *restrict y) {
  for (int row = 0; row < n; row++) {
    double sum = 0;
    for (int k = start[row]; k < start[row + 1]; k++)
      sum += x[column[k]];
    y[row] = sum;
  }
}

void clip(long n, long step, long first, double *x, const double *y) {
  for (long i = first; i < n; i += step)
    if (x[i] > 1)
      x[i] = y[i - first] / x[i];
}
