/* Loops with OpenMP directives; see ../check.h. */

// plans scaled: --block 32
void scaled(int n, double factor, double *x) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    x[i] *= factor;
}

// plans collapsed: --block 8x4
void collapsed(int n, int m, const double *x, double *y) {
#pragma omp target teams distribute parallel for collapse(2) map(to                      \
                                                                 : x [0:n * m]) map(from \
                                                                                    : y [0:n * m])
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[j * n + i] = x[i * m + j];
}

// plans uncollapsed: --block 32
void uncollapsed(int n, const double *x, double *y) {
#pragma omp parallel for collapse(1)
  for (int i = 0; i < n; i++)
    y[i] = 2 * x[i];
}

// plans summed: --block 32
double summed(int n, const double *x) {
  double sum = 0;
#pragma omp parallel for reduction(+ \
                                   : sum) schedule(dynamic, 16)
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

// plans stepped: --block 8x4 --depth 1 --storage a=shared | --block 8x4 --depth 3 --ghost shrinking
void stepped(int n, int steps, float *a, float *b) {
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        b[j * n + i] = a[j * n + i - 1] + a[(j + 1) * n + i];
    float *held = a;
    a = b;
    b = held;
  }
}

// plans inherited: --block 4 --cells 2
void inherited(int n, int m, const double *restrict a, double *restrict b) {
  double w[4] = {0, 2, 3, 4};
#pragma omp parallel for firstprivate(w)
  for (int i = 0; i < n; i++) {
    w[0] = a[i];
    double s = 0;
    for (int j = 0; j < m; j++)
      s += w[j & 3];
    b[i] = s;
  }
}

// plans kept: --block 4
double kept(int n, double *a) {
  double t = 0;
#pragma omp parallel for lastprivate(t)
  for (int i = 0; i < n; i++) {
    t = a[i];
    a[i] = 2 * t;
  }
  return t;
}

// plans empty_region: --block 4
void empty_region(int n, int m, double (*a)[4]) {
  for (int i = 0; i < n; i++)
#pragma omp parallel for
    for (int j = 0; j < m; j++)
      a[i][j] = 1;
}

// plans wrapped_start: --block 4
void wrapped_start(unsigned long n, unsigned long back, double *a) {
#pragma omp parallel for
  for (unsigned long i = 1 - back; i < n; i++)
    a[i] += 1;
}

// plans wrapped_row: --block 4
void wrapped_row(unsigned n, unsigned m, double (*a)[8]) {
  for (unsigned i = 0; i < n; i++)
#pragma omp parallel for
    for (unsigned j = i - 1; j < m; j++)
      a[i][j] += 1;
}

// plans collapsed_on_host: --block 4
void collapsed_on_host(int steps, int n, int m, int l, double (*a)[7][7], double (*x)[7][7]) {
  for (int t = 0; t < steps; t++)
#pragma omp parallel for collapse(2)
    for (int i = 2; i < n; i++)
      for (int j = 2; j < m; j++)
        for (int k = 2; k < l; k++)
          a[i][j][k] = a[i - 1][j - 1][k] - a[i + 1][j - 1][k + 1] + x[j][k][i];
}

// plans empty_chunks: --block 4
double empty_chunks(unsigned long n, unsigned long first, const double *x) {
  double sum = 1;
#pragma omp parallel for reduction(+ \
                                   : sum) schedule(dynamic)
  for (unsigned long i = first; i < n; i++)
    sum += x[i];
  return sum;
}

// plans in_teams: --block 4
int in_teams(int n, const int *x) {
  int sum = 5;
#pragma omp target teams distribute parallel for reduction(+             \
                                                           : sum) map(to \
                                                                      : x[:n])
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

// plans tested_wheel: --block 4x2
void tested_wheel(int n, int m, int s, double (*restrict a)[8], double (*restrict b)[8]) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      a[i][j + 1] += 1;
      if (j >= s)
        b[i][j] += 1;
    }
}

// plans passed_negative: --block 4
void passed_negative(int steps, int n, int r, double *a) {
  int half = (int)(r * 0.5);
  for (int t = 0; t < steps; t++)
#pragma omp target teams distribute parallel for map(a[:n])
    for (int i = 0; i < n; i++)
      a[i] += half + r;
}

#ifdef CHECKING
CHECK(tested_wheel) {
  int n = 5, m = 6, s = 2;
  double(*a)[8] = (void *)doubles(8 * n), (*b)[8] = (void *)doubles(8 * n);
  RUN(tested_wheel, tested_wheel(n, m, s, a, b));
}
CHECK(uncollapsed) {
  int n = 40;
  double *x = doubles(n), *y = doubles(n);
  RUN(uncollapsed, uncollapsed(n, x, y));
}
CHECK(passed_negative) {
  int steps = 2, n = 7, r = -3;
  double *a = doubles(n);
  RUN(passed_negative, passed_negative(steps, n, r, a));
}
CHECK(in_teams) {
  int n = 9, *x = ints(n), sum = 5, final_sum;
  RUN(in_teams, final_sum = in_teams(n, x));
  keep(final_sum);
}
CHECK(empty_chunks) {
  unsigned long n = 2, first = 3;
  double *x = doubles(4), final_sum;
  RUN(empty_chunks, final_sum = empty_chunks(n, first, x));
  keep(final_sum);
}
CHECK(collapsed_on_host) {
  int steps = 2, n = 3, m = -1, l = 3;
  double(*a)[7][7] = (void *)doubles(4 * 49), (*x)[7][7] = (void *)doubles(4 * 49);
  RUN(collapsed_on_host, collapsed_on_host(steps, n, m, l, a, x));
}
CHECK(wrapped_start) {
  unsigned long n = 3, back = 4;
  double *a = doubles(8) + 4;
  RUN(wrapped_start, wrapped_start(n, back, a));
}
CHECK(wrapped_row) {
  unsigned n = 4, m = 6;
  double(*a)[8] = (void *)(doubles(40) + 8);
  RUN(wrapped_row, wrapped_row(n, m, a));
}
CHECK(inherited) {
  int n = 11, m = 6;
  double *a = doubles(n), *b = doubles(n);
  RUN(inherited, inherited(n, m, a, b));
}
CHECK(kept) {
  int n = 11, final_i;
  double *a = doubles(n), final_t;
  RUN(kept, final_t = kept(n, a));
  keep(final_t);
}
CHECK(empty_region) {
  int n = 3, m = 0;
  double(*a)[4] = (void *)doubles(12);
  RUN(empty_region, empty_region(n, m, a));
}
CHECK(stepped) {
  int n = 21, steps = 5;
  float *a = floats(n * n), *b = floats(n * n), *final_a, *final_b;
  RUN(stepped, stepped(n, steps, a, b));
}
CHECK(scaled) {
  int n = 77;
  double factor = 3, *x = doubles(n);
  RUN(scaled, scaled(n, factor, x));
}
CHECK(collapsed) {
  int n = 19, m = 11;
  double *x = doubles(n * m), *y = doubles(n * m);
  RUN(collapsed, collapsed(n, m, x, y));
}
CHECK(summed) {
  int n = 77;
  double *x = doubles(n), final_sum;
  RUN(summed, final_sum = summed(n, x));
  keep(final_sum);
  reorders();
}
#endif
