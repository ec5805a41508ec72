/* Unit-stride loops whose iterations are independent. */
#include "kernel.h"

/*@ s = 1.5 */
KERNEL void scale(int n, double s, double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = s * b[i];
}

KERNEL void vector_triad(long n, double *a, const double *b, const double *c, const double *d) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] + c[i] * d[i];
}

/*@ s = 0.5 */
KERNEL void saxpy(int n, float s, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] += s * x[i];
}

/*@ s = 1.25 */
KERNEL void fill(long n, double s, double *a) {
  for (long i = 0; i < n; i++)
    a[i] = s;
}

KERNEL void divide(int n, double *restrict a, const double *restrict b, const double *restrict c) {
  for (int i = 0; i < n; i++)
    a[i] = b[i] / c[i];
}

KERNEL void rational(long n, float *restrict y, const float *restrict x) {
  for (long i = 0; i < n; i++)
    y[i] = (1.0f + 0.5f * x[i]) / (2.0f + x[i] * x[i]);
}

KERNEL void square_root(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    a[i] = sqrt(b[i]);
}

KERNEL void horner(long n, double *restrict y, const double *restrict x) {
  for (long i = 0; i < n; i++) {
    double t = x[i];
    y[i] = 1 + t * (0.9 + t * (0.5 + t * (0.17 + t * (0.04 + t * (0.008 + t * 0.0014)))));
  }
}

KERNEL void magnitude(int n, float *r, const float *x, const float *y) {
  for (int i = 0; i < n; i++)
    r[i] = sqrtf(x[i] * x[i] + y[i] * y[i]);
}

KERNEL void widen(int n, double *restrict a, const float *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = b[i];
}

/*@ b[n + 1]; c[n + 3] */
KERNEL void offset_loads(long n, double *restrict a, const double *b, const double *c) {
  for (long i = 0; i < n; i++)
    a[i] = b[i + 1] + c[i + 3];
}

/*@ s = 100.0 */
KERNEL void quantise(int n, double s, int *q, const double *a) {
  for (int i = 0; i < n; i++)
    q[i] = (int)(s * a[i] + 0.5);
}

KERNEL void nine_streams(long n, double *restrict r, const double *a, const double *b,
                         const double *c, const double *d, const double *e, const double *f,
                         const double *g, const double *h) {
  for (long i = 0; i < n; i++)
    r[i] = a[i] * b[i] + c[i] * d[i] + e[i] * f[i] + g[i] * h[i];
}

/* More coefficients than registers. */
/*@ c[20] */
KERNEL void two_polynomials(int n, double *restrict y, const double *restrict x,
                            const double *restrict c) {
  for (int i = 0; i < n; i++) {
    double t = x[i], u = t * t;
    double p = c[0] + u * (c[1] + u * (c[2] + u * (c[3] + u * c[4])));
    double q = c[5] + u * (c[6] + u * (c[7] + u * (c[8] + u * c[9])));
    double r = c[10] + u * (c[11] + u * (c[12] + u * (c[13] + u * c[14])));
    double s = c[15] + u * (c[16] + u * (c[17] + u * (c[18] + u * c[19])));
    y[i] = (p + t * q) * (r + t * s);
  }
}

/*@ a[n + 1] */
KERNEL void offset_store(int n, float *restrict a, const float *b, const float *c) {
  for (int i = 0; i < n; i++)
    a[i + 1] = b[i] * c[i];
}

/*@ c = 0.6; s = 0.8 */
KERNEL void rotate(int n, double c, double s, double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double t = c * x[i] + s * y[i];
    y[i] = c * y[i] - s * x[i];
    x[i] = t;
  }
}

/*@ s = 0.001 */
KERNEL void to_float(long n, float s, float *restrict a, const short *restrict b) {
  for (long i = 0; i < n; i++)
    a[i] = s * b[i];
}

KERNEL void four_outputs(long n, double *restrict p, double *restrict q, double *restrict r,
                         double *restrict s, const double *a, const double *b) {
  for (long i = 0; i < n; i++) {
    p[i] = a[i] + b[i];
    q[i] = a[i] - b[i];
    r[i] = a[i] * b[i];
    s[i] = a[i] * a[i] + b[i];
  }
}
