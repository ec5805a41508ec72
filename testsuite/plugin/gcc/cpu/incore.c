// In-core times on Zen 3, from its published figures: an addition or multiplication takes 3 cycles,
// a fused one 4, and two loads and one vector store issue in a cycle.  The textbook model adds no penalty.
// { dg-options scalar "-O2 -fno-tree-vectorize -Pmachine=znver3 -Psize=n=512 -Ptraffic=lc" }
// { dg-options intel "-O2 -fno-tree-vectorize -masm=intel -fverbose-asm -Pmachine=znver3 -Psize=n=512 -Ptraffic=lc" }
// { dg-options vector "-O3 -march=znver3 -Psize=n=512 -Ptraffic=lc" }
// { dg-options fast "-O3 -march=znver3 -ffast-math -Psize=n=512 -Ptraffic=lc" }
// { dg-options unrolled "-O3 -march=znver3 -funroll-loops --param=max-unroll-times=4 -Psize=n=512 -Ptraffic=lc" }
// { dg-require * "x86-64" }
// { dg-loops * "all(loop.machine == 'znver3' for loop in loops)" }
// { dg-loops * "not any('table' in text for loop in loops for text in loop.assumptions)" }

double sum(int n, const double *a) {
  double s = 0;
  // { dg-loop scalar,intel,vector,unrolled "bound == 'latency' and cycles_per_iteration == 3" }
  // { dg-loop fast "cycles_per_iteration == 0.75 and iterations_per_pass == 4" }
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}

void triad(int n, double *restrict a, const double *b, const double *c, const double *d) {
  // { dg-loop scalar,intel "ecm.t_nol == 1.5 and cycles_per_iteration == 1.5 and bound == 'L1'" }
  // { dg-loop vector,fast "cycles_per_iteration == 0.375 and iterations_per_pass == 4" }
  // { dg-loop unrolled "cycles_per_iteration == 0.375 and iterations_per_pass == 16" }
  for (int i = 0; i < n; i++)
    a[i] = b[i] + c[i] * d[i];
}

void single(int n, float *restrict a, const float *b, const float *c, const float *d) {
  // { dg-loop vector "cycles_per_iteration == 0.1875 and iterations_per_pass == 8" }
  for (int i = 0; i < n; i++)
    a[i] = b[i] + c[i] * d[i];
}

void mixed_strides(int n, double *restrict a, const float *b) {
  // { dg-loop vector "iterations_per_pass == 8" }
  for (int i = 0; i < n; i++)
    a[i] = b[2 * i] + b[2 * i + 1];
}

void in_register(int n, double *a, double s) {
  // { dg-loop vector "bound == 'latency' and cycles_per_iteration == 3" }
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] * s;
}

// The store to b may change a[i - 1], so it comes through memory: 9 cycles to forward it.
void through_memory(int n, double *a, double *b, double s) {
  // { dg-loop scalar,intel "bound == 'latency' and cycles_per_iteration == 12" }
  for (int i = 1; i < n; i++) {
    a[i] = a[i - 1] * s;
    b[i] = s;
  }
}

void at_one_place(int n, volatile double *p, const double *x) {
  // { dg-loop scalar "bound == 'latency' and cycles_per_iteration == 12" }
  for (int i = 0; i < n; i++)
    *p += x[i];
}

// Each accumulator is added to every other iteration, and moved in between: for nothing, or in 8
// cycles if that is through a general register.
double swapped(int n, const double *a) {
  double x = 0;
  double y = 0;
  // { dg-loop scalar "bound == 'latency' and 3 / 2 <= cycles_per_iteration <= (3 + 8) / 2" }
  for (int i = 0; i < n; i++) {
    double t = x + a[i];
    x = y;
    y = t;
  }
  return x - y;
}

// A comparison and a conditional move, of one cycle each.
long running_maximum(int n, const long *a) {
  long most = 0;
  // { dg-loop scalar,intel "cycles_per_iteration == 2 and bound == 'latency'" }
  for (int i = 0; i < n; i++)
    most = a[i] > most ? a[i] : most;
  return most;
}

void divide(int n, double *restrict a, const double *b) {
  // { dg-loop scalar "bound == 'core' and near(cycles_per_iteration, 4.5, 0.15)" }
  // { dg-loop vector "bound == 'core' and near(cycles_per_iteration, 4.5 / 4, 0.15)" }
  for (int i = 0; i < n; i++)
    a[i] = 1 / b[i];
}
