/* Loops whose iterations wait for earlier ones, through registers or memory. */
#include "kernel.h"

KERNEL void prefix_sum(int n, double *restrict a, const double *restrict b) {
  double s = 0;
  for (int i = 0; i < n; i++) {
    s += b[i];
    a[i] = s;
  }
}

/*@ s = 0.5; iterations n - 1 */
KERNEL void first_order(long n, double s, double *a, const double *b) {
  for (long i = 1; i < n; i++)
    a[i] = s * a[i - 1] + b[i];
}

/*@ alpha = 0.125 */
KERNEL void moving_average(int n, float alpha, float *y, const float *x) {
  float mean = 1;
  for (int i = 0; i < n; i++) {
    mean += alpha * (x[i] - mean);
    y[i] = mean;
  }
}

/*@ iterations n - 2 */
KERNEL void second_order(int n, double *y, const double *x) {
  for (int i = 2; i < n; i++)
    y[i] = x[i] + 0.5 * y[i - 1] - 0.25 * y[i - 2];
}

/*@ iterations n - 4 */
KERNEL void distance_four(long n, double *a, const double *b) {
  for (long i = 4; i < n; i++)
    a[i] = 0.5 * a[i - 4] + b[i];
}

/*@ iterations n - 3 */
KERNEL void distance_three(int n, double *restrict a, const double *restrict b) {
  for (int i = 3; i < n; i++)
    a[i] = 0.25 * (a[i - 3] + b[i]);
}

/*@ iterations n - 1 */
KERNEL void thomas_forward(int n, double *restrict c, const double *a, const double *b,
                           const double *u) {
  for (int i = 1; i < n; i++)
    c[i] = u[i] / (4 + b[i] - a[i] * c[i - 1]);
}

/*@ lag = 5; iterations n - lag */
KERNEL void echo(long n, long lag, float *y, const float *x) {
  for (long i = lag; i < n; i++)
    y[i] = x[i] + 0.5f * y[i - lag];
}

/*@ iterations n - 1 */
KERNEL void back_substitute(int n, double *x, const double *d, const double *c) {
  for (int i = n - 2; i >= 0; i--)
    x[i] = d[i] - 0.25 * c[i] * x[i + 1];
}

/*@ t = 0.75 */
KERNEL double evaluate_series(long n, double t, const double *c) {
  double p = 0;
  for (long i = n - 1; i >= 0; i--)
    p = p * t + c[i];
  return p;
}

/*@ iterations n - 1 */
KERNEL void coupled(int n, double *a, double *b, const double *c) {
  for (int i = 1; i < n; i++) {
    a[i] = 0.5 * b[i - 1] + c[i];
    b[i] = 0.5 * a[i - 1] + 1;
  }
}

KERNEL void biquad(long n, float *restrict y, const float *restrict x) {
  float z1 = 0, z2 = 0;
  for (long i = 0; i < n; i++) {
    float out = 0.2f * x[i] + z1;
    z1 = 0.4f * x[i] + 0.37f * out + z2;
    z2 = 0.2f * x[i] - 0.19f * out;
    y[i] = out;
  }
}
