/* Strided accesses and column walks. */
#include "kernel.h"

/*@ b[2 * n] */
KERNEL void decimate(int n, double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = b[2 * i];
}

/*@ step = 8; a[n * step] */
KERNEL void touch_each_line(long n, long step, double *a) {
  for (long i = 0; i < n; i++)
    a[i * step] += 1;
}

/*@ incx = 3; incy = 5; s = 0.5; x[n * incx]; y[n * incy] */
KERNEL void strided_axpy(int n, int incx, int incy, double s, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i * incy] += s * x[i * incx];
}

/*@ step = 40; b[n * step]; touches 72 * n */
KERNEL void gather_far(long n, long step, double *restrict a, const double *restrict b) {
  for (long i = 0; i < n; i++)
    a[i] = b[i * step];
}

/*@ step = 32; a[n * step]; touches 64 * n */
KERNEL long sum_stride_256(long n, long step, const long *a) {
  long s = 0;
  for (long i = 0; i < n; i++)
    s += a[i * step];
  return s;
}

/*@ a[48 * n]; touches 68 * n */
KERNEL void scatter_far(int n, float *restrict a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    a[48 * i] = 2 * b[i];
}

/*@ m = x; s[n]; iterations m * n */
KERNEL void column_sums(int m, int n, double *s, const double a[m][n]) {
  for (int j = 0; j < n; j++) {
    double t = 0;
    for (int i = 0; i < m; i++)
      t += a[i][j];
    s[j] = t;
  }
}

/*@ m = x; n = pow2(x); a[m][n]; iterations m * n; conflicts */
KERNEL void update_columns_pow2(long m, long n, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      a[i * n + j] += 1;
}

/*@ m = x; a[m][n]; b[m][n]; iterations m * n */
KERNEL void scale_columns(int m, int n, double *a, const double *b, const double *s) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      a[i * n + j] = s[j] * b[i * n + j];
}

KERNEL void reverse(int n, float *restrict a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = b[n - 1 - i];
}

/*@ m = x; n = 8; pitch = 40; a[m][pitch]; iterations m * n; touches 64 * m */
KERNEL long sum_panel(long m, long n, long pitch, const long *a) {
  long s = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      s += a[i * pitch + j];
  return s;
}

/*@ m = x; n = pow2(x); iterations m * n; conflicts */
KERNEL void column_norms_pow2(int m, int n, double *restrict s, const double a[m][n]) {
  for (int j = 0; j < n; j++) {
    double t = 0;
    for (int i = 0; i < m; i++)
      t += a[i][j] * a[i][j];
    s[j] = t;
  }
}

/*@ both[2 * n] */
KERNEL void interleave(long n, float *restrict both, const float *left, const float *right) {
  for (long i = 0; i < n; i++) {
    both[2 * i] = left[i];
    both[2 * i + 1] = right[i];
  }
}
