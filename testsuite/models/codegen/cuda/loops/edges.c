/* What a loop leaves behind, and inputs at which a formula could go wrong; see ../check.h. */
#include <math.h>

// plans solve: --block 32
int solve(int n, int most, double *restrict a, double *restrict b, double *restrict last) {
  int step;
  double change = 0;
  for (step = 0; step < most; step++) {
    change = 0;
    for (int i = 1; i < n - 1; i++) {
      b[i] = (a[i - 1] + a[i + 1]) / 2;
      change = fmax(change, fabs(b[i] - a[i]));
    }
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i];
    if (change < 0.05)
      break;
  }
  *last = change;
  return step;
}

// plans fill: --block 4
int fill(int n, double *a) {
  int k = 0;
  for (int i = 0; i < n; i++, k += 2)
    a[k] = i;
  return k;
}

// plans closing_in: --block 4
int closing_in(long n, double *a) {
  int end = 0;
  for (long i = n; i >= end; i -= 2, end++)
    a[i] += 1;
  return end;
}

// plans counted_inside: --block 4x2
int counted_inside(int n, int m, double (*a)[9]) {
  int j = 0;
  for (int i = 0; i < n; i++)
    for (j = 1; j < m; j++)
      a[i][j] = i;
  return j;
}

// plans packed: --block 4
void packed(int n, int m, double *restrict out) {
  int k = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      out[k++] = j;
    out[k++] = 9;
  }
}

// plans halved: --block 4
void halved(int n, int s, double *a) {
  for (int i = s >> 1; i < n; i++)
    a[i] += 1;
}

// plans unstepped: --block 4
void unstepped(int n, int step, double *a) {
  for (int i = 0; i < n; i += step)
    a[i] += 1;
}

// plans at_least_once: --block 4
void at_least_once(unsigned n, unsigned m, unsigned l, double (*restrict a)[7][7]) {
  for (unsigned i = n; i > 0; i--)
    for (unsigned j = i * 2; j < m; j++) {
      unsigned k = 1;
      do
        a[i][j + 1][k + 1] += 1;
      while (++k < l);
    }
}

// plans affine: --block 4 --cells 2
void affine(int n, const double *restrict p, const double *restrict plane, double *restrict out) {
  double v[4] = {0, 0, 0, 1};
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 3; j++)
      v[j] = p[3 * i + j];
    double s = 0;
    for (int j = 0; j < 3; j++)
      s += plane[j] * v[j];
    out[i] = s + plane[3] * v[3];
  }
}

// plans overwritten: --block 4 --cells 2
void overwritten(int n, double *restrict a, int *restrict cell) {
  for (int i = 0; i < n; i++) {
    a[i] += 1;
    *cell = i;
  }
}

// plans never_stored: --block 4
void never_stored(int n, int m, double *restrict a, int *restrict cell) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      *cell = j;
    a[i] += 1;
  }
}

// plans least: --block 4
void least(int n, double *restrict total, const double *restrict x) {
  for (int i = 0; i < n; i++)
    *total = fmin(*total, x[i]);
}

// plans one_row_twice: --block 4x2
void one_row_twice(int n, int m, double **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = 2 * a[i][j] + i;
}

__attribute__((weak)) int lookup(int field) {
  return field;
}

// plans namesakes: --block 4
void namesakes(int n, double *restrict a, double *restrict b) {
#line 1001
  int at = lookup(0), previous = at;
  at = lookup(1);
  for (int i = 0; i < n; i++)
    a[i + previous] += 1;
  for (int i = 0; i < n; i++)
    b[i] += a[i + at];
}

// plans no_trips: --block 4
// plans no_inner_trips: --block 4x2

#ifdef CHECKING
void no_trips_(int *, int *, double *, int *);
void no_inner_trips_(int *, int *, double *);

CHECK(solve) {
  int n = 40, most = 500, final_step;
  double *a = doubles(n), *b = doubles(n), final_change;
  RUN(solve, final_step = solve(n, most, a, b, &final_change));
  keep(final_step);
  keep(final_change);
}
CHECK(fill) {
  int n = 11, final_k;
  double *a = doubles(2 * n);
  RUN(fill, final_k = fill(n, a));
  keep(final_k);
}
CHECK(closing_in) {
  long n = 20;
  int final_end;
  double *a = doubles(n + 1);
  RUN(closing_in, final_end = closing_in(n, a));
  keep(final_end);
}
CHECK(counted_inside) {
  int n = 5, m = -2, final_j;
  double(*a)[9] = (void *)doubles(45);
  RUN(counted_inside, final_j = counted_inside(n, m, a));
  keep(final_j);
}
CHECK(packed) {
  int n = 9, m = -1;
  double *out = doubles(n);
  RUN(packed, packed(n, m, out));
}
CHECK(halved) {
  int n = 4, s = -3;
  double *a = doubles(8) + 3;
  RUN(halved, halved(n, s, a));
}
CHECK(unstepped) {
  int n = 0, step = 0;
  double *a = doubles(4);
  must_refuse();
  RUN(unstepped, unstepped(n, step, a));
}
CHECK(at_least_once) {
  unsigned n = 3, m = 6, l = 0;
  double(*a)[7][7] = (void *)doubles(4 * 49);
  RUN(at_least_once, at_least_once(n, m, l, a));
}
CHECK(affine) {
  int n = 11;
  double *p = doubles(3 * n), *plane = doubles(4), *out = doubles(n);
  RUN(affine, affine(n, p, plane, out));
}
CHECK(overwritten) {
  int n = 19, *cell = ints(1);
  double *a = doubles(n);
  RUN(overwritten, overwritten(n, a, cell));
}
CHECK(never_stored) {
  int n = 9, m = 0, *cell = ints(1);
  double *a = doubles(n);
  *cell = 7;
  RUN(never_stored, never_stored(n, m, a, cell));
}
CHECK(least) {
  int n = 9;
  double *total = doubles(1), *x = doubles(n);
  *total = NAN;
  RUN(least, least(n, total, x));
}
CHECK(one_row_twice) {
  int n = 3, m = 5;
  double *row = doubles(m), *a[] = {doubles(m), row, row};
  must_refuse();
  RUN(one_row_twice, (void)0);
}
CHECK(namesakes) {
  int n = 9, at_at_line_1001 = 0, at_at_line_1002 = 1;
  double *a = doubles(n + 1), *b = doubles(n);
  RUN(namesakes, namesakes(n, a, b));
}
CHECK(no_trips) {
  int n = 1, step = 3, trips_less_one = -1, final_i;
  double *a = doubles(4);
  RUN(no_trips, no_trips_(&n, &step, a, &final_i));
  keep(final_i);
}
CHECK(no_inner_trips) {
  int n = 5, first = 3;
  double *a = doubles(8 * n);
  RUN(no_inner_trips, no_inner_trips_(&n, &first, a));
}
#endif
