/* Dense matrix nests. */
#include "kernel.h"

/*@ m = x; y[m]; iterations m * n */
KERNEL void matrix_vector(int m, int n, double *y, const double a[m][n], const double *v) {
  for (int i = 0; i < m; i++) {
    double s = 0;
    for (int j = 0; j < n; j++)
      s += a[i][j] * v[j];
    y[i] = s;
  }
}

/*@ m = x; a[m][n]; v[m]; iterations m * n */
KERNEL void vector_matrix(long m, long n, double *restrict y, const double *a, const double *v) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      y[j] += a[i * n + j] * v[i];
}

/*@ m = x; u[m]; iterations m * n */
KERNEL void rank_one_update(int m, int n, float a[m][n], const float *u, const float *v) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += u[i] * v[j];
}

/*@ m = few(x, 1); c[m][n]; a[m][n]; b[n][n]; iterations m * n * n */
KERNEL void multiply_ijk(int m, int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      for (int k = 0; k < n; k++)
        s += a[i * n + k] * b[k * n + j];
      c[i * n + j] = s;
    }
}

/*@ m = few(x, 2); iterations m * n * n */
KERNEL void multiply_ikj(int m, int n, double c[restrict m][n], const double a[m][n],
                         const double b[n][n]) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

/*@ m = few(x, 2); c[m][n]; a[m][n]; b[n][n]; iterations m * n * n */
KERNEL void multiply_kij(long m, long n, double *c, const double *a, const double *b) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < m; i++) {
      double t = a[i * n + k];
      for (long j = 0; j < n; j++)
        c[i * n + j] += t * b[k * n + j];
    }
}

/*@ all[n][n]; iterations n * n */
KERNEL void transpose(int n, double *restrict b, const double *restrict a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[i * n + j];
}

/*@ tile = 24; n = tile * x; m = few(n, 2); iterations m * n * n */
KERNEL void multiply_tiled(int m, int n, int tile, double c[restrict m][n], const double a[m][n],
                           const double b[n][n]) {
  for (int kk = 0; kk < n; kk += tile)
    for (int jj = 0; jj < n; jj += tile)
      for (int i = 0; i < m; i++)
        for (int k = kk; k < kk + tile; k++)
          for (int j = jj; j < jj + tile; j++)
            c[i][j] += a[i][k] * b[k][j];
}

/*@ n = 8 * x; iterations n * n */
KERNEL void transpose_tiled(long n, double b[n][n], const double a[n][n]) {
  for (long ii = 0; ii < n; ii += 8)
    for (long jj = 0; jj < n; jj += 8)
      for (long i = ii; i < ii + 8; i++)
        for (long j = jj; j < jj + 8; j++)
          b[i][j] = a[j][i];
}

/*@ iterations n * (n + 1) // 2; touches 4 * n * n + 64 * n */
KERNEL void lower_matrix_vector(int n, double *restrict y, const double a[n][n], const double *v) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j <= i; j++)
      s += a[i][j] * v[j];
    y[i] = s;
  }
}

/*@ m = x; n = 6; a[m][n]; y[m]; iterations m * n */
KERNEL void tall_matrix_vector(long m, int n, double *y, const double *a, const double *v) {
  for (long i = 0; i < m; i++) {
    double s = 0;
    for (int j = 0; j < n; j++)
      s += a[i * n + j] * v[j];
    y[i] = s;
  }
}

/*@ a[n][n]; iterations n * (n + 1) // 2; touches 4 * n * n + 56 * n */
KERNEL void upper_update(long n, double *restrict a, const double *restrict v) {
  for (long i = 0; i < n; i++)
    for (long j = i; j < n; j++)
      a[i * n + j] += v[i] * v[j];
}

/*@ m = x; n = 11; iterations m * n */
KERNEL void add_bias(int m, int n, float y[m][n], const float a[m][n], const float *bias) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      y[i][j] = a[i][j] + bias[j];
}

/*@ m = few(x, 2); iterations m * n * n */
KERNEL void multiply_transposed(int m, int n, double c[m][n], const double a[m][n],
                                const double b[n][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

/*@ y[n][4]; v[n][4]; a[n][4][4]; iterations 16 * n */
KERNEL void small_blocks(int n, double *restrict y, const double *a, const double *v) {
  for (int b = 0; b < n; b++)
    for (int i = 0; i < 4; i++) {
      double s = 0;
      for (int j = 0; j < 4; j++)
        s += a[16 * b + 4 * i + j] * v[4 * b + j];
      y[4 * b + i] = s;
    }
}
