// Flops count as written, whatever GCC folds, shares or unrolls.
// { dg-options O1 "-O1 -Pwarn=none" }
// { dg-options O2 "-O2 -Pwarn=none" }
// { dg-options fast "-O3 -ffast-math -Pwarn=none" }
// { dg-loops * "len(loops) == 11" }
#include <complex.h>
#include <math.h>

double kahan(int n, const double *a, const double *b) {
  double sum = 0;
  double lost = 0;
  // { dg-loop * "flops_per_iteration == 5" }
  // { dg-loop O2 "executed_flops_per_iteration == 5" }
  // { dg-loop fast "executed_flops_per_iteration == 2" }
  for (int i = 0; i < n; i++) {
    double term = a[i] * b[i] - lost;
    double next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

void shared(int n, double *restrict c, const double *a, const double *b) {
  // { dg-loop * "flops_per_iteration == 3 and executed_flops_per_iteration == 2" }
  for (int i = 0; i < n; i++)
    c[i] = (a[i] + b[i]) * (a[i] + b[i]);
}

void taps(int n, float *restrict y, const float *x, const float *w) {
  // { dg-loop * "flops_per_iteration == 16 and not innermost" }
  for (int i = 0; i < n; i++) {
    float sum = 0;
    // { dg-loop * "flops_per_iteration == 2 and trip_count == 8 and status == 'modelled'" }
    // { dg-loop fast "'fully unrolled' in optimisations" }
    for (int k = 0; k < 8; k++)
      sum += w[k] * x[i + k];
    y[i] = sum;
  }
}

static inline double lerp(double a, double b, double t) {
  return a + t * (b - a);
}

void inlined(int n, double *restrict c, const double *a, const double *b) {
  // { dg-loop * "flops_per_iteration == 6" }
  for (int i = 0; i < n; i++)
    c[i] = lerp(lerp(a[i], b[i], a[i + 1]), a[i], b[i + 1]);
}

void both_arms(int n, double *a, const int *flag) {
  // { dg-loop * "near(flops_per_iteration, 1)" }
  for (int i = 0; i < n; i++)
    if (flag[i])
      a[i] += 3;
    else
      a[i] *= 3;
}

void rarely(int n, double *a) {
  // { dg-loop * "near(flops_per_iteration, 0.2)" }
  for (int i = 0; i < n; i++)
    if (__builtin_expect_with_probability(a[i] > 1, 1, 0.1))
      a[i] = 3 * a[i] + a[i + 1];
}

void complex_axpy(int n, double complex *y, const double complex *x, double complex s) {
  // { dg-loop * "flops_per_iteration == 8 and accesses[0].element_bytes in (8, 16)" }
  // { dg-loop * "status == 'modelled'" }
  for (int i = 0; i < n; i++)
    y[i] += s * x[i];
}

void root(int n, double *a) {
  // { dg-loop * "flops_per_iteration == 2 and status == 'modelled'" }
  for (int i = 0; i < n; i++)
    a[i] = sqrt(a[i]) / a[i + 1];
}

void integers(int n, int *a) {
  // { dg-loop * "flops_per_iteration == 0 and cycles_per_iteration > 0" }
  for (int i = 0; i < n; i++)
    a[i] = 3 * a[i] + 1;
}

double fused(int n, const double *a) {
  double sum = 0;
  // { dg-loop * "flops_per_iteration == 2" }
  for (int i = 0; i < n; i++)
    sum = fma(a[i], a[i], sum);
  return sum;
}

long recursion(long n, long sum) {
  return n ? recursion(n - 1, sum * 3 + n) : sum;
}
