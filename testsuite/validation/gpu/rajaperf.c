/* Loops that do what 27 kernels of the RAJA Performance Suite do, under the suite's names.  Each
   function is one repetition. */
#include <math.h>

typedef double *restrict out;
typedef const double *restrict in;

void MEMSET(long n, out x, double c) {
  for (long i = 0; i < n; i++)
    x[i] = c;
}

void INIT_VIEW1D(long n, out x, double c) {
  for (long i = 0; i < n; i++)
    x[i] = c * (double)(i + 1);
}

void MEMCPY(long n, out y, in x) {
  for (long i = 0; i < n; i++)
    y[i] = x[i];
}

void COPY(long n, out c, in a) {
  for (long i = 0; i < n; i++)
    c[i] = a[i];
}

void COPY8(long n, out y0, out y1, out y2, out y3, out y4, out y5, out y6, out y7, in x0, in x1,
           in x2, in x3, in x4, in x5, in x6, in x7) {
  for (long i = 0; i < n; i++) {
    y0[i] = x0[i];
    y1[i] = x1[i];
    y2[i] = x2[i];
    y3[i] = x3[i];
    y4[i] = x4[i];
    y5[i] = x5[i];
    y6[i] = x6[i];
    y7[i] = x7[i];
  }
}

void ADD(long n, out c, in a, in b) {
  for (long i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}

void TRIAD(long n, out a, in b, in c, double s) {
  for (long i = 0; i < n; i++)
    a[i] = b[i] + s * c[i];
}

void DAXPY(long n, out y, in x, double s) {
  for (long i = 0; i < n; i++)
    y[i] += s * x[i];
}

void MULADDSUB(long n, out product, out sum, out difference, in p, in q) {
  for (long i = 0; i < n; i++) {
    product[i] = p[i] * q[i];
    sum[i] = p[i] + q[i];
    difference[i] = p[i] - q[i];
  }
}

void FIRST_SUM(long n, out x, in y) {
  for (long i = 1; i < n; i++)
    x[i] = y[i - 1] + y[i];
}

void FIR(long n, out o, in p, in c) {
  for (long i = 0; i < n - 16; i++) {
    double sum = 0;
    for (long j = 0; j < 16; j++)
      sum += c[j] * p[i + j];
    o[i] = sum;
  }
}

void PLANCKIAN(long n, out y, out w, in u, in v, in x) {
  for (long i = 0; i < n; i++) {
    y[i] = u[i] / v[i];
    w[i] = x[i] / (exp(y[i]) - 1);
  }
}

void INT_PREDICT(long n, double p[restrict][n], double a, double b, double c, double d, double e,
                 double f, double g, double h) {
  for (long i = 0; i < n; i++)
    p[0][i] = a * p[12][i] + b * p[11][i] + c * p[10][i] + d * p[9][i] + e * p[8][i] + f * p[7][i] +
              g * p[6][i] + h * (p[4][i] + p[5][i]) + p[2][i];
}

void DIFF_PREDICT(long n, double p[restrict][n], const double c[restrict][n]) {
  for (long i = 0; i < n; i++) {
    double value = c[4][i];
    for (long k = 4; k < 13; k++) {
      double difference = value - p[k][i];
      p[k][i] = value;
      value = difference;
    }
    p[13][i] = value;
  }
}

void GEN_LIN_RECUR(long n, out b, out s, in a, in c) {
  for (long i = 0; i < n; i++) {
    b[i] = a[i] + s[i] * c[i];
    s[i] = b[i] - s[i];
  }
  for (long i = n - 1; i >= 0; i--) {
    b[i] = a[i] + s[i] * c[i];
    s[i] = b[i] - s[i];
  }
}

void PRESSURE(long n, out b, out p, in m, in e, in v, double c, double tiny, double vast,
              double least) {
  for (long i = 0; i < n; i++)
    b[i] = c * (m[i] + 1);
  for (long i = 0; i < n; i++) {
    double value = b[i] * e[i];
    if (fabs(value) < tiny)
      value = 0;
    if (v[i] >= vast)
      value = 0;
    p[i] = value < least ? least : value;
  }
}

void NESTED_INIT(long n, double a[restrict][n][n], double c) {
  for (long k = 0; k < n; k++)
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++)
        a[k][j][i] = c * (double)i * (double)j * (double)k;
}

void JACOBI_1D(long n, out a, out b) {
  for (int step = 0; step < 16; step++) {
    for (long i = 1; i < n - 1; i++)
      b[i] = 0.33333 * (a[i - 1] + a[i] + a[i + 1]);
    for (long i = 1; i < n - 1; i++)
      a[i] = 0.33333 * (b[i - 1] + b[i] + b[i + 1]);
  }
}

void JACOBI_2D(long n, double a[restrict][n], double b[restrict][n]) {
  for (int step = 0; step < 40; step++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
  }
}

void FDTD_2D(long n, double ex[restrict][n], double ey[restrict][n], double hz[restrict][n],
             in source) {
  for (int step = 0; step < 40; step++) {
    for (long j = 0; j < n; j++)
      ey[0][j] = source[step];
    for (long i = 1; i < n; i++)
      for (long j = 0; j < n; j++)
        ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (long i = 0; i < n; i++)
      for (long j = 1; j < n; j++)
        ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (long i = 0; i < n - 1; i++)
      for (long j = 0; j < n - 1; j++)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

void HYDRO_2D(long n, double za[restrict][n], double zb[restrict][n], double zu[restrict][n],
              double zv[restrict][n], double new_zr[restrict][n], double new_zz[restrict][n],
              const double zm[restrict][n], const double zp[restrict][n],
              const double zq[restrict][n], const double zr[restrict][n],
              const double zz[restrict][n], double s, double t) {
  for (long k = 1; k < n - 1; k++)
    for (long j = 1; j < n - 1; j++) {
      double left = zp[k][j - 1] + zq[k][j - 1];
      za[k][j] = (zp[k + 1][j - 1] + zq[k + 1][j - 1] - left) * (zr[k][j] + zr[k][j - 1]) /
                 (zm[k][j - 1] + zm[k + 1][j - 1]);
      zb[k][j] =
          (left - zp[k][j] - zq[k][j]) * (zr[k][j] + zr[k - 1][j]) / (zm[k][j] + zm[k][j - 1]);
    }
  for (long k = 1; k < n - 1; k++)
    for (long j = 1; j < n - 1; j++) {
      double east = za[k][j], west = za[k][j - 1], south = zb[k][j], north = zb[k + 1][j];
      zu[k][j] += s * (east * (zz[k][j] - zz[k][j + 1]) - west * (zz[k][j] - zz[k][j - 1]) -
                       south * (zz[k][j] - zz[k - 1][j]) + north * (zz[k][j] - zz[k + 1][j]));
      zv[k][j] += s * (east * (zr[k][j] - zr[k][j + 1]) - west * (zr[k][j] - zr[k][j - 1]) -
                       south * (zr[k][j] - zr[k - 1][j]) + north * (zr[k][j] - zr[k + 1][j]));
    }
  for (long k = 1; k < n - 1; k++)
    for (long j = 1; j < n - 1; j++) {
      new_zr[k][j] = zr[k][j] + t * zu[k][j];
      new_zz[k][j] = zz[k][j] + t * zv[k][j];
    }
}

/* C = A B, where C is N x N and the sums have LENGTH terms. */
#define MULTIPLY(c, a, b, length)                                                                  \
  for (long i = 0; i < n; i++)                                                                     \
    for (long j = 0; j < n; j++) {                                                                 \
      double sum = 0;                                                                              \
      for (long k = 0; k < (length); k++)                                                          \
        sum += (a)[i * (length) + k] * (b)[k * n + j];                                             \
      (c)[i * n + j] = sum;                                                                        \
    }

void MM2(long n, out t, out d, in a, in b, in c) {
  MULTIPLY(t, a, b, 1120)
  MULTIPLY(d, t, c, n)
}

void MM3(long n, out e, out f, out g, in a, in b, in c, in d) {
  MULTIPLY(e, a, b, 1010)
  MULTIPLY(f, c, d, 1200)
  MULTIPLY(g, e, f, n)
}

void FLOYD_WARSHALL(long n, double o[restrict][n], const double p[restrict][n]) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) {
        double detour = p[i][k] + p[k][j];
        o[i][j] = p[i][j] < detour ? p[i][j] : detour;
      }
}

void ATAX(long n, out t, out y, const double a[restrict][n], in x) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += a[i][j] * x[j];
    t[i] = sum;
  }
  for (long j = 0; j < n; j++) {
    double sum = 0;
    for (long i = 0; i < n; i++)
      sum += a[i][j] * t[i];
    y[j] = sum;
  }
}

void MVT(long n, out p, out q, const double a[restrict][n], in y, in z) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += a[i][j] * y[j];
    p[i] += sum;
  }
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += a[j][i] * z[i];
    q[i] += sum;
  }
}

void GEMVER(long n, double a[restrict][n], out x, out w, in u, in v, in p, in q, in y, in z,
            double alpha, double beta) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i][j] += u[i] * v[j] + p[i] * q[j];
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += beta * a[j][i] * y[j];
    x[i] += sum;
  }
  for (long i = 0; i < n; i++)
    x[i] += z[i];
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += alpha * a[i][j] * x[j];
    w[i] += sum;
  }
}
