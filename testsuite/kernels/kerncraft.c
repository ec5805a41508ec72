/* The kernels whose cache traffic Kerncraft's authors have published, written from their
   descriptions as ordinary C functions.  M is the outermost extent and N each of the others. */

void copy(long N, double *restrict a, const double *restrict b) {
  for (long i = 0; i < N; i++)
    a[i] = b[i];
}

void scale(long N, double *restrict a, const double *restrict b, double s) {
  for (long i = 0; i < N; i++)
    a[i] = s * b[i];
}

void add(long N, double *restrict a, const double *restrict b, const double *restrict c) {
  for (long i = 0; i < N; i++)
    a[i] = b[i] + c[i];
}

void daxpy(long N, double *restrict a, const double *restrict b, double s) {
  for (long i = 0; i < N; i++)
    a[i] += s * b[i];
}

void triad(long N, double *a, const double *b, const double *c, const double *d) {
  for (long i = 0; i < N; i++)
    a[i] = b[i] + c[i] * d[i];
}

double scalar_product(long N, const double *a, const double *b) {
  double s = 0;
  for (long i = 0; i < N; i++)
    s += a[i] * b[i];
  return s;
}

double vector_sum(long N, const double *a) {
  double s = 0;
  for (long i = 0; i < N; i++)
    s += a[i];
  return s;
}

double kahan_dot(long N, const double *a, const double *b) {
  double sum = 0;
  double lost = 0;
  for (long i = 0; i < N; i++) {
    double term = a[i] * b[i] - lost;
    double next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

void stencil_1d_3pt(long N, double *restrict b, const double *restrict a, double c) {
  for (long i = 1; i < N - 1; i++)
    b[i] = c * (a[i - 1] - 2 * a[i] + a[i + 1]);
}

void stencil_2d_5pt(int M, int N, double b[M][N], double a[M][N], double s) {
  for (int j = 1; j < M - 1; j++)
    for (int i = 1; i < N - 1; i++)
      b[j][i] = s * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}

void stencil_3d_7pt(int M, int N, double b[M][N][N], double a[M][N][N], double s) {
  for (int k = 1; k < M - 1; k++)
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++)
        b[k][j][i] = s * (a[k][j][i - 1] + a[k][j][i + 1] + a[k][j - 1][i] + a[k][j + 1][i] +
                          a[k - 1][j][i] + a[k + 1][j][i]);
}

void stencil_3d_7pt_varcoef(long M, long N, double *b, const double *a, const double *west,
                            const double *east, const double *south, const double *north,
                            const double *below, const double *above) {
  for (long k = 1; k < M - 1; k++)
    for (long j = 1; j < N - 1; j++)
      for (long i = 1; i < N - 1; i++) {
        long at = (k * N + j) * N + i;
        b[at] =
            0.5 * (west[at] * a[at - 1] + east[at] * a[at + 1] + south[at] * a[at - N] +
                   north[at] * a[at + N] + below[at] * a[at - N * N] + above[at] * a[at + N * N]);
      }
}

#define RING(c, r)                                                                                 \
  ((c) * (V[k][j][i + (r)] + V[k][j][i - (r)]) + (c) * (V[k][j + (r)][i] + V[k][j - (r)][i]) +     \
   (c) * (V[k + (r)][j][i] + V[k - (r)][j][i]))

void stencil_3d_long_range(int M, int N, double U[M][N][N], double V[M][N][N], double ROC[M][N][N],
                           double c0, double c1, double c2, double c3, double c4) {
  for (int k = 4; k < M - 4; k++)
    for (int j = 4; j < N - 4; j++)
      for (int i = 4; i < N - 4; i++) {
        double lap = c0 * V[k][j][i] + RING(c1, 1) + RING(c2, 2) + RING(c3, 3) + RING(c4, 4);
        U[k][j][i] = 2 * V[k][j][i] - U[k][j][i] + ROC[k][j][i] * lap;
      }
}

void stencil_uxx(int M, int N, double u[M][N][N], double d[M][N][N], double X[M][N][N],
                 double Y[M][N][N], double Z[M][N][N], double t, double near, double far) {
  for (int k = 2; k < M - 2; k++)
    for (int j = 2; j < N - 2; j++)
      for (int i = 2; i < N - 2; i++) {
        double m = 0.25 * (d[k][j][i] + d[k][j - 1][i] + d[k - 1][j][i] + d[k - 1][j - 1][i]);
        u[k][j][i] +=
            t / m *
            (near * (X[k][j][i] - X[k][j][i - 1]) + far * (X[k][j][i + 1] - X[k][j][i - 2]) +
             near * (Y[k][j + 1][i] - Y[k][j - 1][i]) + far * (Y[k][j + 1][i] - Y[k][j - 2][i]) +
             near * (Z[k][j][i] - Z[k - 1][j][i]) + far * (Z[k + 1][j][i] - Z[k - 2][j][i]));
      }
}
