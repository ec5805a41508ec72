/* Stencils on two-dimensional grids. */
#include "kernel.h"

/*@ m = x; all[m][n]; iterations (m - 2) * (n - 2) */
KERNEL void jacobi(int m, int n, double *restrict b, const double *restrict a) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      b[j * n + i] =
          0.25 * (a[j * n + i - 1] + a[j * n + i + 1] + a[(j - 1) * n + i] + a[(j + 1) * n + i]);
}

/*@ m = x; iterations (m - 2) * (n - 2) */
KERNEL void box_blur(int m, int n, float b[m][n], const float a[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      b[j][i] = (a[j - 1][i - 1] + a[j - 1][i] + a[j - 1][i + 1] + a[j][i - 1] + a[j][i] +
                 a[j][i + 1] + a[j + 1][i - 1] + a[j + 1][i] + a[j + 1][i + 1]) *
                (1.0f / 9);
}

/*@ m = x; iterations (m - 4) * (n - 4) */
KERNEL void star_radius_two(long m, long n, double b[restrict m][n], const double a[m][n]) {
  for (long j = 2; j < m - 2; j++)
    for (long i = 2; i < n - 2; i++)
      b[j][i] = -5 * a[j][i] + 1.33 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]) -
                0.083 * (a[j][i - 2] + a[j][i + 2] + a[j - 2][i] + a[j + 2][i]);
}

/*@ m = x; iterations (m - 2) * (n - 2) */
KERNEL void gauss_seidel(int m, int n, double a[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      a[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}

/* Rows so long that three of them outgrow a cache. */
/*@ m = 12; all[m][n]; iterations (m - 2) * (n - 2) */
KERNEL void heat_wide(long m, long n, double *b, const double *a) {
  for (long j = 1; j < m - 1; j++)
    for (long i = 1; i < n - 1; i++) {
      long c = j * n + i;
      b[c] = a[c] + 0.1 * (a[c - 1] + a[c + 1] + a[c - n] + a[c + n] - 4 * a[c]);
    }
}

/*@ m = x; all[m][n]; iterations (m - 1) * (n - 1) */
KERNEL void curl(int m, int n, double *hz, const double *ex, const double *ey) {
  for (int j = 0; j < m - 1; j++)
    for (int i = 0; i < n - 1; i++)
      hz[j * n + i] -=
          0.7 * (ex[j * n + i + 1] - ex[j * n + i] + ey[(j + 1) * n + i] - ey[j * n + i]);
}

/*@ m = x; n = 2 * x; iterations (m - 2) * (n - 2) */
KERNEL void diffusion(int m, int n, double r[restrict m][n], const double u[m][n],
                      const double kx[m][n], const double ky[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      r[j][i] = kx[j][i + 1] * (u[j][i + 1] - u[j][i]) - kx[j][i] * (u[j][i] - u[j][i - 1]) +
                ky[j + 1][i] * (u[j + 1][i] - u[j][i]) - ky[j][i] * (u[j][i] - u[j - 1][i]);
}

/*@ m = x; fine[2 * m][2 * n]; coarse[m][n]; iterations m * n */
KERNEL void coarsen(long m, long n, float *restrict coarse, const float *restrict fine) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      const float *p = fine + 4 * j * n + 2 * i;
      coarse[j * n + i] = 0.25f * (p[0] + p[1] + p[2 * n] + p[2 * n + 1]);
    }
}

/*@ m = x; iterations (m - 2) * (n - 2) */
KERNEL void gradient_energy(int m, int n, float e[restrict m][n], const float a[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++) {
      float dx = a[j][i + 1] - a[j][i - 1], dy = a[j + 1][i] - a[j - 1][i];
      e[j][i] = dx * dx + dy * dy;
    }
}

/*@ m = x; n = 2 * (x // 2); iterations (m - 2) * (n - 2) // 2 */
KERNEL void red_sweep(int m, int n, double u[m][n], const double f[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1 + j % 2; i < n - 1; i += 2)
      u[j][i] = 0.25 * (u[j][i - 1] + u[j][i + 1] + u[j - 1][i] + u[j + 1][i] + f[j][i]);
}

/* Rows so short that starting them counts. */
/*@ m = x; n = 21; iterations (m - 2) * (n - 2) */
KERNEL void laplace_narrow(int m, int n, double b[m][n], const double a[m][n]) {
  for (int j = 1; j < m - 1; j++)
    for (int i = 1; i < n - 1; i++)
      b[j][i] = a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i] - 4 * a[j][i];
}

/*@ m = x; all[m][n]; iterations (m - 2) * (n - 2) */
KERNEL double residual_norm(long m, long n, const double *u, const double *f) {
  double norm = 0;
  for (long j = 1; j < m - 1; j++)
    for (long i = 1; i < n - 1; i++) {
      long c = j * n + i;
      double r = f[c] - 4 * u[c] + u[c - 1] + u[c + 1] + u[c - n] + u[c + n];
      norm += r * r;
    }
  return norm;
}
