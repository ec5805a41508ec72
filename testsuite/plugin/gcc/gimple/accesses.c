// Trip counts and strides, which must not depend on the optimisation level.
// { dg-options O1 "-O1 -Pwarn=none -Psize=n=1000 -Psize=m=50" }
// { dg-options O2 "-O2 -g -Pwarn=none -Psize=n=1000 -Psize=m=50" }
// { dg-options fast "-O3 -ffast-math -Pwarn=none -Psize=n=1000 -Psize=m=50" }
// { dg-options O0 "-O0 -Pwarn=none -Psize=n=1000 -Psize=m=50" }
// { dg-options Og "-Og -Pwarn=none -Psize=n=1000 -Psize=m=50" }
// { dg-loops * "len(loops) == 24 and all(loop.status == 'modelled' for loop in loops)" }

void variable_length(int m, int n, double b[m][n], double a[n][m]) {
  // { dg-loop * "trip_count == 50 and not innermost" }
  for (int j = 0; j < m; j++)
    // { dg-loop * "trip_count == 1000 and innermost and strides == [('a', 400), ('b', 8)]" }
    // { dg-loop * "accesses[0].stride == '8*m' and origin == {'m': 'argument', 'n': 'argument'}" }
    for (int i = 0; i < n; i++)
      b[j][i] = a[i][j];
}

void linearised(unsigned m, unsigned n, float *b, const float *a) {
  for (unsigned j = 1; j < m - 1; j++)
    // { dg-loop * "trip_count == 998 and strides == [('a', 4), ('a', 4), ('b', 4)]" }
    for (unsigned i = 1; i <= n - 2; i++)
      b[j * n + i] = a[(j - 1) * n + i] + a[(j + 1) * n + i];
}

void pointer_walk(long n, short *to, const int *from) {
  // { dg-loop * "trip_count == 1000 and strides == [('from', 4), ('to', 2)]" }
  for (const int *end = from + n; from != end;)
    *to++ = (short)*from++;
}

void count_down(long n, double *a) {
  // { dg-loop * "trip_count == 1000 and strides == [('a', -8), ('a', -8)]" }
  while (n--)
    a[n] += 1;
}

void bottom_test(int n, double *a) {
  int i = 0;
  do
    a[i] += 1;
  while (++i < n); // { dg-loop * "trip_count == 1000" }
}

void strided(int n, double *a) {
  // { dg-loop * "trip_count == 333 and strides == [('a', 24)]" }
  for (int i = 2; i < n; i += 3)
    a[i] = i;
}

struct particle {
  double x, v, mass;
};

void structs(int n, struct particle *p) {
  // { dg-loop * "strides == [('p', 24)] * 3 and [a.write for a in accesses].count(True) == 1" }
  for (int i = 0; i < n; i++)
    p[i].x += p[i].v;
}

struct grid {
  int m, n;
  double *p;
};

void members(const struct grid *g, struct grid *out) {
  // { dg-loop * "size == {'g.m': 50, 'g.n': 1000} and trip_count == 50000" }
  // { dg-loop * "strides == [('g.p', 8), ('out.p', 8)]" }
  for (int i = 0; i < g->m * g->n; i++)
    out->p[i] = 2 * g->p[i];
}

void rows_of_pointers(int m, int n, double **a) {
  for (int j = 1; j < m; j++)
    // { dg-loop * "[s for _, s in strides if s] == [8, 8, 8]" }
    for (int i = 0; i < n; i++)
      a[j][i] += a[j - 1][i];
}

void triangular(int n, double *y, const double *a) {
  // { dg-loop * "strides == [('y', 8)] and near(flops_per_iteration, 500.5)" }
  for (int j = 0; j < n; j++) {
    double sum = 0;
    // { dg-loop * "near(trip_count, 500.5, 0.001)" }
    for (int i = 0; i <= j; i++)
      sum += a[j * n + i];
    y[j] = sum;
  }
}

void tiled(int n, double *a) {
  // { dg-loop * "trip_count == 10" }
  for (int start = 0; start < n; start += 100)
    // { dg-loop * "trip_count == 100 and strides == [('a', 8), ('a', 8)]" }
    for (int i = start; i < (start + 100 < n ? start + 100 : n); i++)
      a[i] += 1;
}

int counter;

void global_counter(int n, double *a) {
  // { dg-loop * "trip_count == 1000 and ('a', 8) in strides" }
  for (counter = 0; counter < n; counter++)
    a[counter] += 1;
}

void gather(int n, double *y, const double *x, const int *at) {
  // { dg-loop * "[a.stride_bytes for a in accesses if a.array == 'x'] == [None]" }
  // { dg-loop * "confidence == 'low'" }
  for (int i = 0; i < n; i++)
    y[i] = x[at[i]];
}

void invariant_element(int m, int n, double *y, const double *a, const double *x) {
  for (int k = 0; k < m; k++)
    for (int l = 0; l < m; l++)
      // { dg-loop * "('a', 0) in strides" }
      for (int i = 0; i < n; i++)
        y[i] += a[l] * x[i];
}

void trailing(int n, double *a, const double *b) {
  int before = n - 1;
  // { dg-loop * "strides == [('a', 8), ('b', 8), ('b', 8)]" }
  for (int i = 0; i < n; i++) {
    a[i] = b[i] + b[before];
    before = i;
  }
}

void walk_through(int m, int n, double *a) {
  for (int j = 0; j < m; j++)
    // { dg-loop * "trip_count == 1000 and 'unknown size' not in confidence_reasons" }
    for (double *end = a + n; a != end; a++)
      *a += 1;
}
