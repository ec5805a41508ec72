/* Loops that fold arrays into scalars. */
#include "kernel.h"

KERNEL double sum(int n, const double *a) {
  double s = 0;
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}

KERNEL double dot(long n, const double *a, const double *b) {
  double s = 0;
  for (long i = 0; i < n; i++)
    s += a[i] * b[i];
  return s;
}

KERNEL float squared_distance(int n, const float *a, const float *b) {
  float s = 0;
  for (int i = 0; i < n; i++)
    s += (a[i] - b[i]) * (a[i] - b[i]);
  return s;
}

/*@ n = 4 * x; iterations n // 4 */
KERNEL double dot_by_four(long n, const double *a, const double *b) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (long i = 0; i < n; i += 4) {
    s0 += a[i] * b[i];
    s1 += a[i + 1] * b[i + 1];
    s2 += a[i + 2] * b[i + 2];
    s3 += a[i + 3] * b[i + 3];
  }
  return (s0 + s1) + (s2 + s3);
}

KERNEL double largest(int n, const double *a) {
  double top = 0;
  for (int i = 0; i < n; i++)
    top = a[i] > top ? a[i] : top;
  return top;
}

KERNEL double variance(long n, const double *a) {
  double s = 0, squares = 0;
  for (long i = 0; i < n; i++) {
    s += a[i];
    squares += a[i] * a[i];
  }
  return (squares - s * s / n) / n;
}

KERNEL double kahan_dot(int n, const double *a, const double *b) {
  double s = 0, lost = 0;
  for (int i = 0; i < n; i++) {
    double y = a[i] * b[i] - lost;
    double t = s + y;
    lost = (t - s) - y;
    s = t;
  }
  return s;
}

/*@ total[1] */
KERNEL void sum_through_pointer(int n, double *total, const double *a, const double *w) {
  *total = 0;
  for (int i = 0; i < n; i++)
    *total += w[i] * fabs(a[i]);
}

KERNEL double chi_squared(long n, const double *seen, const double *expected) {
  double s = 0;
  for (long i = 0; i < n; i++) {
    double d = seen[i] - expected[i];
    s += d * d / expected[i];
  }
  return s;
}

KERNEL double mixed_dot(int n, const float *a, const float *b) {
  double s = 0;
  for (int i = 0; i < n; i++)
    s += (double)a[i] * b[i];
  return s;
}

/*@ alpha = 0.001 */
KERNEL double update_residual(long n, double alpha, double *restrict r, const double *restrict q) {
  double norm = 0;
  for (long i = 0; i < n; i++) {
    r[i] -= alpha * q[i];
    norm += r[i] * r[i];
  }
  return norm;
}

KERNEL float centroid(int n, const float *mass, const float *x, const float *y, const float *z) {
  float m = 0, cx = 0, cy = 0, cz = 0;
  for (int i = 0; i < n; i++) {
    m += mass[i];
    cx += mass[i] * x[i];
    cy += mass[i] * y[i];
    cz += mass[i] * z[i];
  }
  return (cx + cy + cz) / m;
}
