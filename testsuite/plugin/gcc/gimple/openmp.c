// Loops under directives are reported at the user's line, in the user's function, and whole.
// { dg-options O2 "-O2 -fopenmp -foffload=disable -Pwarn=none -Pmachine=haswell -Psize=n=1000 -Psize=m=50" }
// { dg-options O3 "-O3 -g -fopenmp -foffload=disable -Pwarn=none -Pmachine=haswell -Psize=n=1000 -Psize=m=50" }
// { dg-options O0 "-O0 -fopenmp -foffload=disable -Pwarn=none -Pmachine=haswell -Psize=n=1000 -Psize=m=50" }
// { dg-options two "-O2 -fopenmp -foffload=disable -Pwarn=none -Pcores=2 -Psize=n=1000 -Psize=m=50" }
// { dg-loops * "len(loops) == 16 and all(loop.status == 'modelled' or loop.function == 'atomic' for loop in loops)" }
// { dg-loops * "not any('omp_fn' in loop.function for loop in loops)" }

void plain(int n, double *x, const double *y) {
#pragma omp parallel for
  // { dg-loop * "function == 'plain' and trip_count == 1000 and directive == 'omp parallel for'" }
  // { dg-loop * "strides == [('x', 8), ('y', 8)] and innermost" }
  // { dg-loop O2 "cores == 7 and near(cycles_per_iteration * 7, max(ecm.t_ol, ecm.t_nol) + sum(penalty.values()))" }
  // { dg-loop two "cores == 2" }
  for (int i = 0; i < n; i++)
    x[i] = 2 * y[i];
}

void nested(int m, int n, double (*x)[n]) {
#pragma omp parallel for
  // { dg-loop * "trip_count == 48 and not innermost" }
  for (int j = 1; j < m - 1; j++)
    // { dg-loop * "function == 'nested' and trip_count == 1000 and directive is None" }
    for (int i = 0; i < n; i++)
      x[j][i] += 1;
}

void collapsed(int m, int n, double *x, const double *y) {
#pragma omp parallel for collapse(2)
  // { dg-loop * "trip_count == 48 * 998 and strides == [('x', 8), ('y', 8), ('y', 8)]" }
  // { dg-loop * "directive == 'omp parallel for collapse(2)' and not any('irregular' in t for t in assumptions)" }
  for (int j = 1; j < m - 1; j++)
    for (int i = 2; i < n; i++)
      x[j * n + i] = y[(j - 1) * n + i] + y[(j + 1) * n + i];
}

void collapsed_3(int m, int n, float (*x)[m][n]) {
#pragma omp parallel for collapse(3)
  // { dg-loop * "trip_count == 4 * 50 * 1000 and strides == [('x', 4), ('x', 4)]" }
  for (int k = 0; k < 4; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        x[k][j][i] *= 3;
}

void schedules(int n, double *x) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic, 4)
    for (int i = 0; i < n; i++) // { dg-loop * "trip_count == 1000 and depth == 0" }
      x[i] += 1;
#pragma omp for schedule(static, 8)
    for (int i = 0; i < n; i++) // { dg-loop * "trip_count == 1000 and depth == 0" }
      x[i] += 2;
  }
#pragma omp parallel for schedule(guided)
  for (int i = 0; i < 300; i++) // { dg-loop * "trip_count == 300" }
    x[i] += 3;
}

double reduction(int n, const double *x, const double *y) {
  double s = 0;
#pragma omp parallel for simd reduction(+ \
                                        : s)
  // { dg-loop * "trip_count == 1000 and strides == [('x', 8), ('y', 8)] and flops_per_iteration == 2" }
  // { dg-loop O2,O3 "iterations_per_pass > 1" }
  for (int i = 0; i < n; i++)
    s += x[i] * y[i];
  return s;
}

float simd(int n, const float *x) {
  float s = 0;
#pragma omp simd reduction(+ \
                           : s)
  // { dg-loop O2 "trip_count == 1000 and cores == 1 and directive == 'omp simd'" }
  for (int i = 0; i < n; i++)
    s += x[i];
  return s;
}

void both(int m, int n, double *x) {
#pragma omp parallel for
  for (int j = 0; j < m; j++) // { dg-loop * "trip_count == 50 and directive == 'omp parallel for'" }
#pragma omp simd
    for (int i = 0; i < n; i++) // { dg-loop * "trip_count == 1000 and directive == 'omp simd'" }
      x[j * n + i] += 1;
}

void target(int n, double *x, const double *y) {
#pragma omp target teams distribute parallel for map(to                  \
                                                     : y [0:n]) map(from \
                                                                    : x [0:n])
  // { dg-loop * "function == 'target' and trip_count == 1000 and strides == [('x', 8), ('y', 8)]" }
  // { dg-loop * "directive == 'omp target teams distribute parallel for'" }
  for (int i = 0; i < n; i++)
    x[i] = 2 * y[i];
}

void atomic(int n, double *sum, const double *x) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) { // { dg-loop * "trip_count == 1000 and innermost" }
#pragma omp atomic
    *sum += x[i];
  }
}

struct grid {
  long n;
  double *p;
};

void from_the_parent(const struct grid *g) {
  long last = g->n - 1;
#pragma omp parallel for
  for (long i = 0; i < last; i++) // { dg-loop * "size == {'g.n': 1000} and trip_count == 999" }
    g->p[i] += 1;
}

// With a condition on the directive, GCC asks for the lane and does not use the answer.
void conditional(int n, int *x, int use) {
#pragma omp simd if (use)
  for (int i = 0; i < n; i++) // { dg-loop * "trip_count == 1000" }
    x[i] += 1;
}
