/* Nests for the tests of perfmodel gpu. */
#include <math.h>

void axpy(int n, double a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}

void product(int n, const float *a, const float *b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void by_columns(int n, const double *a, double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[j * n + i];
}

void prefix(int n, double *a) {
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

void interrupted(int n, double *restrict a, double *restrict b) {
  for (int i = 0; i < n; i++)
    a[i] = 2 * b[i];
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
  for (int i = 0; i < n; i++)
    b[i] = 2 * a[i];
}

void heavy(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = exp(sin(a[i])) + log(cos(a[i])) + pow(a[i], 0.3) + erf(a[i]);
}

void heat(int n, int steps, const float *restrict power, float *restrict a, float *restrict b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = power[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[i * n + j - n] +
                       a[i * n + j + n];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = b[i * n + j];
  }
}

void mapped(int n, int steps, double *a, const double *b, double *c) {
#pragma omp target data map(a [0:n])
  for (int t = 0; t < steps; t++) {
#pragma omp target teams distribute parallel for map(to : a [0:n], b [0:2 * n]) map(c [0:n])
    for (int i = 0; i < n; i++)
      c[i] = a[i] += b[i];
#pragma omp target update from(a [0:10])
  }
}

void three(int n, const float *a, float *b) {
#pragma omp target teams distribute parallel for simd collapse(3)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 2 * n; j++)
      for (int k = 0; k < 3 * n; k++)
        b[(i * 2 * n + j) * 3 * n + k] = a[(i * 2 * n + j) * 3 * n + k];
}

void atomic(int n, const double *x, double *sum) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
#pragma omp atomic
    *sum += x[i];
}
