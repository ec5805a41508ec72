// What the optimiser did to a loop is followed and reported.
// { dg-options O3 "-O3 -ffast-math -Pwarn=none -Pmachine=sandybridge" }
// { dg-options plain "-O2 -fno-tree-vectorize -Pwarn=none -Pmachine=sandybridge" }
// { dg-options distributed "-O3 -Pwarn=none -Pmachine=sandybridge -Psize=inc=3" }
// { dg-loops * "all(loop.status == 'modelled' for loop in loops)" }
enum { N = 2048 };
double a[N][N], b[N][N], x[N], y[N];

void interchange(void) {
  for (int i = 0; i < N; i++)
    // { dg-loop O3 "'interchanged' in optimisations and near(volumes[0], 24)" }
    // { dg-loop plain "optimisations == [] and near(volumes[0], 192)" }
    for (int j = 0; j < N; j++)
      a[j][i] += b[j][i];
}

// Two rows at a time halve the traffic of y, which does not fit L1 beside them.
void jam(void) {
  for (int j = 0; j < N; j++) // { dg-loop O3 "'unrolled and jammed' in optimisations" }
    // { dg-loop O3 "iterations_per_pass in (4, 8) and near(volumes[0], 8 + 8)" }
    for (int i = 0; i < N; i++)
      y[i] += a[j][i] * x[j];
}

void versioned(int n, long inc, double *restrict p, const double *restrict q) {
  // { dg-loop O3 "'versioned' in optimisations and iterations_per_pass == 2" }
  // { dg-loop distributed "strides == [('p', 24), ('q', 24)]" }
  for (int i = 0; i < n; i++)
    p[i * inc] = 2 * q[i * inc];
}

void overlap_check(int n, double *p, const double *q) {
  // { dg-loop O3 "optimisations == ['vectorised', 'versioned'] and any('overlap' in t for t in assumptions)" }
  for (int i = 0; i < n; i++)
    p[i] = 2 * q[i];
}

void fill(int n, double *p) {
  // { dg-loop * "optimisations == ['replaced by memset'] and volumes[2] == 16" }
  for (int i = 0; i < n; i++)
    p[i] = 0;
}

void copy(int n, double *restrict p, const double *restrict q) {
  // { dg-loop * "optimisations[0].startswith('replaced by mem') and volumes[2] == 24" }
  for (int i = 0; i < n; i++)
    p[i] = q[i];
}

void distribute(int n, double *restrict p, double *restrict q) {
  // { dg-loop O3 "{'distributed', 'replaced by memset', 'vectorised'} <= set(optimisations)" }
  for (int i = 0; i < n; i++) {
    p[i] = 0;
    q[i] += 1;
  }
}

void short_inner(int n, double (*restrict p)[3]) {
  // { dg-loop O3 "near(volumes[2], 48) and bound == 'memory'" }
  for (int i = 0; i < n; i++)
    // { dg-loop O3 "'fully unrolled' in optimisations and trip_count == 3 and near(volumes[2], 16)" }
    for (int k = 0; k < 3; k++)
      p[i][k] += k + 1;
}

void no_loop_left(double *restrict p) {
  // { dg-loop O3 "'fully unrolled' in optimisations and iterations_per_pass == 4" }
  for (int k = 0; k < 4; k++)
    p[k] *= 3;
}
