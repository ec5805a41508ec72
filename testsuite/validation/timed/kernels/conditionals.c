/* Loops with conditions.  The data is in [1, 2), so a threshold of 1.5 splits it in half. */
#include "kernel.h"

/* Always met. */
KERNEL void copy_positive(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    if (b[i] > 0)
      a[i] = b[i];
}

/* Met half the time. */
/*@ limit = 1.5 */
KERNEL long count_above(long n, double limit, const double *a) {
  long count = 0;
  for (long i = 0; i < n; i++)
    if (a[i] > limit)
      count++;
  return count;
}

/* Never met. */
KERNEL void rectify(int n, float *restrict y, const float *restrict x) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] < 0 ? 0 : x[i];
}

/* Met half the time. */
/*@ limit = 1.5 */
KERNEL double sum_above(int n, double limit, const double *a, const double *w) {
  double s = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      s += a[i] * w[i];
  return s;
}

/* Never met. */
/*@ low = 0.0; high = 10.0 */
KERNEL void clip(long n, double low, double high, double *a) {
  for (long i = 0; i < n; i++)
    if (a[i] < low)
      a[i] = low;
    else if (a[i] > high)
      a[i] = high;
}

/* Always met. */
KERNEL void safe_divide(int n, double *restrict r, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    if (b[i] != 0)
      r[i] = a[i] / b[i];
    else
      r[i] = 0;
}

/* Met half the time. */
KERNEL void smaller(int n, float *restrict r, const float *a, const float *b) {
  for (int i = 0; i < n; i++)
    r[i] = a[i] < b[i] ? a[i] : b[i];
}

/* Hardly ever met. */
KERNEL long position_of_largest(long n, const double *a) {
  long position = 0;
  double top = 0;
  for (long i = 0; i < n; i++)
    if (a[i] > top) {
      top = a[i];
      position = i;
    }
  return position;
}

/* Met half the time. */
KERNEL void piecewise(long n, double *restrict y, const double *restrict x) {
  for (long i = 0; i < n; i++)
    if (x[i] < 1.5)
      y[i] = 2 * x[i] + 1;
    else
      y[i] = x[i] * x[i] - 0.5;
}

/* Never met. */
/*@ limit = 100.0 */
KERNEL int first_above(int n, double limit, const double *a) {
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      return i;
  return -1;
}

/* Always met. */
/*@ u[n + 2] */
KERNEL void upwind(int n, double *restrict flux, const double *v, const double *u) {
  for (int i = 0; i < n; i++)
    if (v[i] > 0)
      flux[i] = v[i] * (u[i + 1] - u[i]);
    else
      flux[i] = v[i] * (u[i + 2] - u[i + 1]);
}

/* Met half the time. */
KERNEL void absolute_differences(int n, int *restrict r, const int *a, const int *b) {
  for (int i = 0; i < n; i++)
    r[i] = a[i] > b[i] ? a[i] - b[i] : b[i] - a[i];
}
