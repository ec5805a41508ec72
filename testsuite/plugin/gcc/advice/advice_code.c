/* Advice that changes the instructions of a loop. */
// { dg-options o2 "-O2 -Pmachine=haswell -Pwarn=none -Psize=n=1024" }
// { dg-options o3 "-O3 -Pmachine=haswell -Pwarn=none -Psize=n=1024" }
// { dg-options avx "-O3 -march=haswell -Pwarn=none -Psize=n=1024" }
// { dg-options wide "-O3 -march=x86-64-v4 -mno-avx512fp16 -Pmachine=znver5 -Pwarn=none
//   -Psize=n=1024 -Pplacement=staggered" }
// { dg-options generic "-O3 -Pwarn=none -Psize=n=1024" }
// { dg-options large "-O3 -Pmachine=haswell -Pwarn=none -Psize=n=1e8 -Pcores=7" }
// { dg-options o0 "-O0 -Pmachine=haswell -Pwarn=none -Psize=n=1024" }
// { dg-require * "x86-64" }
// { dg-require o2,wide "gcc>=12" }
// { dg-loops o0 "not any(loop.advice for loop in loops)" }

/* An addition takes 3 cycles, and one on 2 or 4 doubles can start in each. */
double sum(int n, double *x) {
  double s = 0;
  // { dg-loop o3 "near(gain['split-reduction'], 6, 0.15)" }
  // { dg-loop avx "near(gain['split-reduction'], 12, 0.25)" }
  // { dg-loop o3 "'keep 8 ' in said['split-reduction'] and 'rounding' in said['split-reduction']" }
  // { dg-loop large "not {'split-reduction', 'use-march'} & said.keys()" }
  for (int i = 0; i < n; i++)
    s += x[i];
  return s;
}

void sum_in_memory(int n, double *x, double *s) {
  // { dg-loop o3 "'overlap' in said['split-reduction']" }
  for (int i = 0; i < n; i++)
    *s += x[i];
}

double horner(int n, double *c, double x) {
  double p = 0;
  // { dg-loop * "'split-reduction' not in said" }
  for (int i = 0; i < n; i++)
    p = p * x + c[i];
  return p;
}

double largest(int n, double *x) {
  double most = 0;
  // { dg-loop o2,o3 "2 < gain['split-reduction'] <= 3.1 and 'rounding' not in said['split-reduction']" }
  for (int i = 0; i < n; i++)
    if (x[i] > most)
      most = x[i];
  return most;
}

/* Each step needs the error of the one before. */
double compensated_sum(int n, double *x) {
  double s = 0, error = 0;
  // { dg-loop * "'split-reduction' not in said" }
  for (int i = 0; i < n; i++) {
    double next = s + (x[i] - error);
    error = (next - s) - (x[i] - error);
    s = next;
  }
  return s;
}

void count_in_memory(int n, int *count, int *x) {
  // { dg-loop o3 "gain['add-restrict'] > 2 and 'by value' not in said['add-restrict']" }
  for (int i = 0; i < n; i++)
    *count += x[i];
}

double exp(double);
void logistic(int n, float *restrict y, float *x) {
  // { dg-loop o2,o3,avx "'(1.0f), and call expf' in said['float-literals']" }
  for (int i = 0; i < n; i++)
    y[i] = 1.0 / (1.0 + exp(-x[i]));
}

void threshold(int n, float *restrict y, float *x) {
  // { dg-loop o2,o3 "'float-literals' in said" }
  for (int i = 0; i < n; i++)
    y[i] = x[i] > 0.1 ? x[i] / 1.3 + 0.7 : 0;
}

void running_sum(int n, double *restrict y, double *x) {
  double s = 0;
  // { dg-loop o2,o3,avx "not advice" }
  for (int i = 0; i < n; i++)
    y[i] = s += x[i];
}

void may_overlap(float *c, float *a, float *b) {
  // { dg-loop o2 "'a, b and c' in said['add-restrict'] and 3 < gain['add-restrict'] <= 4" }
  // { dg-loop o3,avx "'add-restrict' not in said" }
  for (int i = 0; i < 1024; i++)
    c[i] = a[i] + b[i];
}

/* At -O2 it would need a remainder, so restrict does not help. */
void any_length(int n, float *c, float *a, float *b) {
  // { dg-loop * "'add-restrict' not in said" }
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}

void depends_anyway(float *c, float *a) {
  // { dg-loop * "'add-restrict' not in said" }
  for (int i = 1; i < 1025; i++)
    c[i] = c[i - 1] * a[i];
}

/* 18 pairs could overlap, and GCC checks 15 at most. */
void too_many_checks(int n, float *p, float *q, float *r, float *s, float *a, float *b, float *c) {
  // { dg-loop avx "2 < gain['add-restrict'] < 9" }
  // { dg-loop wide "8 < gain['add-restrict'] < 20" }
  for (int i = 0; i < n; i++) {
    p[i] = a[i] * b[i];
    q[i] = b[i] * c[i];
    r[i] = c[i] * a[i];
    s[i] = c[i] + a[i];
  }
}

/* Twice the lanes, and an FMA for each two operations. */
void polynomial(int n, double *restrict y, double *x) {
  // { dg-loop o3 "'-march=haswell' in said['use-march'] and 2 < gain['use-march'] < 4.5" }
  // { dg-loop generic "'-march=x86-64-v3' in said['use-march']" }
  // { dg-loop avx,large "'use-march' not in said" }
  for (int i = 0; i < n; i++)
    y[i] = 1 + x[i] * (2 + x[i] * (3 + x[i] * (4 + x[i] * 5)));
}

void double_literal(int n, float *restrict y, float *x) {
  // { dg-loop o2,o3,avx "'(1.8f)' in said['float-literals']" }
  for (int i = 0; i < n; i++)
    y[i] = 1.8 * x[i] + 32;
}

void float_literal(int n, float *restrict y, float *x) {
  // { dg-loop * "'float-literals' not in said" }
  for (int i = 0; i < n; i++)
    y[i] = 1.8f * x[i] + 32;
}

void double_variable(int n, float *restrict y, float *x, double scale) {
  // { dg-loop * "'float-literals' not in said" }
  for (int i = 0; i < n; i++)
    y[i] = (1.8 * x[i] + 32) * scale;
}

void double_result(int n, double *restrict y, float *x) {
  // { dg-loop * "'float-literals' not in said" }
  for (int i = 0; i < n; i++)
    y[i] = 1.8 * x[i];
}

void beyond_float(int n, float *restrict y, float *x) {
  // { dg-loop * "'float-literals' not in said" }
  for (int i = 0; i < n; i++)
    y[i] = x[i] * 1e-60 * x[i] * 1e55;
}
