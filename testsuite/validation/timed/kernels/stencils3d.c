/* Stencils on three-dimensional grids. */
#include "kernel.h"

/*@ l = x; m = x; iterations (l - 2) * (m - 2) * (n - 2) */
KERNEL void seven_point(int l, int m, int n, double b[l][m][n], const double a[l][m][n]) {
  for (int k = 1; k < l - 1; k++)
    for (int j = 1; j < m - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[k][j][i] = 0.4 * a[k][j][i] + 0.1 * (a[k][j][i - 1] + a[k][j][i + 1] + a[k][j - 1][i] +
                                               a[k][j + 1][i] + a[k - 1][j][i] + a[k + 1][j][i]);
}

/*@ l = pow2(x); m = pow2(x * 5 // 4); n = 2 * pow2(x * 8 // 5); all[l][m][n];
    iterations (l - 2) * (m - 2) * (n - 2); conflicts */
KERNEL void seven_arrays_pow2(long l, long m, long n, double *restrict r, const double *u,
                              const double *cx, const double *cy, const double *cz,
                              const double *diagonal, const double *f) {
  long plane = m * n;
  for (long k = 1; k < l - 1; k++)
    for (long j = 1; j < m - 1; j++)
      for (long i = 1; i < n - 1; i++) {
        long c = k * plane + j * n + i;
        r[c] = f[c] - diagonal[c] * u[c] + cx[c] * (u[c - 1] + u[c + 1]) +
               cy[c] * (u[c - n] + u[c + n]) + cz[c] * (u[c - plane] + u[c + plane]);
      }
}

/*@ l = x; m = x; n = 2 * x; iterations (l - 1) * (m - 1) * (n - 1) */
KERNEL void divergence(int l, int m, int n, double d[restrict l][m][n], const double u[l][m][n],
                       const double v[l][m][n], const double w[l][m][n]) {
  for (int k = 0; k < l - 1; k++)
    for (int j = 0; j < m - 1; j++)
      for (int i = 0; i < n - 1; i++)
        d[k][j][i] =
            u[k][j][i + 1] - u[k][j][i] + v[k][j + 1][i] - v[k][j][i] + w[k + 1][j][i] - w[k][j][i];
}

/*@ l = x; m = x; n = 2 * x; iterations (l - 2) * (m - 2) * (n - 2) */
KERNEL void twenty_seven_point(int l, int m, int n, double b[restrict l][m][n],
                               const double a[l][m][n]) {
  for (int k = 1; k < l - 1; k++)
    for (int j = 1; j < m - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        double faces = a[k][j][i - 1] + a[k][j][i + 1] + a[k][j - 1][i] + a[k][j + 1][i] +
                       a[k - 1][j][i] + a[k + 1][j][i];
        double edges = a[k][j - 1][i - 1] + a[k][j - 1][i + 1] + a[k][j + 1][i - 1] +
                       a[k][j + 1][i + 1] + a[k - 1][j][i - 1] + a[k - 1][j][i + 1] +
                       a[k + 1][j][i - 1] + a[k + 1][j][i + 1] + a[k - 1][j - 1][i] +
                       a[k - 1][j + 1][i] + a[k + 1][j - 1][i] + a[k + 1][j + 1][i];
        double corners = a[k - 1][j - 1][i - 1] + a[k - 1][j - 1][i + 1] + a[k - 1][j + 1][i - 1] +
                         a[k - 1][j + 1][i + 1] + a[k + 1][j - 1][i - 1] + a[k + 1][j - 1][i + 1] +
                         a[k + 1][j + 1][i - 1] + a[k + 1][j + 1][i + 1];
        b[k][j][i] = 0.3 * a[k][j][i] + 0.06 * faces + 0.02 * edges + 0.0125 * corners;
      }
}

/*@ l = x; m = x; n = 2 * x; all[l][m][n]; iterations (l - 4) * (m - 4) * (n - 4) */
KERNEL void wave(long l, long m, long n, float *restrict next, const float *restrict u,
                 const float *restrict speed) {
  long plane = m * n;
  for (long k = 2; k < l - 2; k++)
    for (long j = 2; j < m - 2; j++)
      for (long i = 2; i < n - 2; i++) {
        long c = k * plane + j * n + i;
        float near = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - plane] + u[c + plane];
        float far =
            u[c - 2] + u[c + 2] + u[c - 2 * n] + u[c + 2 * n] + u[c - 2 * plane] + u[c + 2 * plane];
        next[c] = 2 * u[c] - next[c] + speed[c] * (1.33f * near - 0.083f * far - 7.5f * u[c]);
      }
}

/*@ l = x; m = x; all[l][m][n]; iterations (l - 2) * (m - 2) * (n - 2) */
KERNEL void poisson(int l, int m, int n, float *v, const float *u, const float *f) {
  for (int k = 1; k < l - 1; k++)
    for (int j = 1; j < m - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        int c = (k * m + j) * n + i;
        v[c] = (u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - m * n] + u[c + m * n] - f[c]) / 6;
      }
}

/*@ l = x; m = x; n = 2 * x; iterations (l - 2) * (m - 2) * (n - 2) */
KERNEL void gradient(int l, int m, int n, double gx[restrict l][m][n], double gy[restrict l][m][n],
                     double gz[restrict l][m][n], const double p[l][m][n]) {
  for (int k = 1; k < l - 1; k++)
    for (int j = 1; j < m - 1; j++)
      for (int i = 1; i < n - 1; i++) {
        gx[k][j][i] = 0.5 * (p[k][j][i + 1] - p[k][j][i - 1]);
        gy[k][j][i] = 0.5 * (p[k][j + 1][i] - p[k][j - 1][i]);
        gz[k][j][i] = 0.5 * (p[k + 1][j][i] - p[k - 1][j][i]);
      }
}

/*@ l = x; m = x; iterations (l - 2) * (m - 2) * (n - 2) */
KERNEL void relax_in_place(long l, long m, long n, double u[l][m][n]) {
  for (long k = 1; k < l - 1; k++)
    for (long j = 1; j < m - 1; j++)
      for (long i = 1; i < n - 1; i++)
        u[k][j][i] = (u[k][j][i - 1] + u[k][j][i + 1] + u[k][j - 1][i] + u[k][j + 1][i] +
                      u[k - 1][j][i] + u[k + 1][j][i]) *
                     (1.0 / 6);
}

/*@ l = x + 4; m = x; n = 2 * x; iterations (l - 4) * m * n */
KERNEL void vertical_derivative(int l, int m, int n, double d[l][m][n], const double a[l][m][n]) {
  for (int k = 2; k < l - 2; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        d[k][j][i] =
            0.667 * (a[k + 1][j][i] - a[k - 1][j][i]) - 0.083 * (a[k + 2][j][i] - a[k - 2][j][i]);
}

/*@ l = x; m = x; n = 2 * x; all[l][m][n]; iterations (l - 1) * (m - 1) * (n - 1) */
KERNEL void maxwell(int l, int m, int n, float *restrict ex, float *restrict ey, float *restrict ez,
                    const float *hx, const float *hy, const float *hz, const float *ce) {
  for (int k = 1; k < l; k++)
    for (int j = 1; j < m; j++)
      for (int i = 1; i < n; i++) {
        int c = (k * m + j) * n + i;
        ex[c] += ce[c] * (hz[c] - hz[c - n] - hy[c] + hy[c - m * n]);
        ey[c] += ce[c] * (hx[c] - hx[c - m * n] - hz[c] + hz[c - 1]);
        ez[c] += ce[c] * (hy[c] - hy[c - 1] - hx[c] + hx[c - n]);
      }
}
