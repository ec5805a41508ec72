/* Advice that reorders iterations is given where it is legal, and nowhere else. */
// { dg-options o2 "-O2 -Pmachine=znver3 -Pwarn=none -Psize=n=3000 -Psize=m=3000" }
// { dg-options o3 "-O3 -fno-loop-interchange -Pmachine=haswell -Pwarn=none -Psize=n=3000
//   -Psize=m=3000" }
// { dg-require * "x86-64" }

void columns(int n, double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "advice[0].id == 'interchange-loops' and advice[0].speedup > 2" }
    // { dg-loop * "'line 8' in said['interchange-loops'] and 'overlap' in said['interchange-loops']" }
    for (int j = 0; j < n; j++)
      a[j][i] += b[j][i];
}

void rows(int n, double a[n][n], double b[n][n]) {
  for (int j = 0; j < n; j++)
    // { dg-loop * "not {'interchange-loops', 'block-for-cache'} & said.keys()" }
    for (int i = 0; i < n; i++)
      a[j][i] += b[j][i];
}

/* The directions are (later, earlier). */
void skewed(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    // { dg-loop * "not {'interchange-loops', 'block-for-cache'} & said.keys()" }
    for (int j = 0; j < n - 1; j++)
      a[j][i] += a[j + 1][i - 1];
}

/* Here they are (later, later). */
void diagonal(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    // { dg-loop * "'if' not in said['interchange-loops']" }
    for (int j = 1; j < n; j++)
      a[j][i] += a[j - 1][i - 1];
}

double running_value(int n, double a[n][n]) {
  double x = 0;
  for (int i = 0; i < n; i++)
    // { dg-loop * "set(said) <= {'huge-pages'}" }
    for (int j = 0; j < n; j++)
      x = 0.5 * x + a[j][i];
  return x;
}

double total(int n, double a[n][n]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    // { dg-loop * "'rounding' in said['interchange-loops']" }
    for (int j = 0; j < n; j++)
      sum += a[j][i];
  return sum;
}

void column_sums(int n, double sums[restrict n], double a[n][n]) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    // { dg-loop * "'loops of their own' in said['interchange-loops']" }
    // { dg-loop * "'rounding' not in said['interchange-loops']" }
    for (int j = 0; j < n; j++)
      sum += a[j][i];
    sums[i] = sum;
  }
}

/* Each column needs the result of the one before. */
void chained_columns(int n, double sums[restrict n], double a[n][n]) {
  for (int i = 1; i < n; i++) {
    double sum = 0;
    // { dg-loop * "not {'interchange-loops', 'block-for-cache'} & said.keys()" }
    for (int j = 0; j < n; j++)
      sum += a[j][i] * sums[i - 1];
    sums[i] = sum;
  }
}

int search(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "not {'interchange-loops', 'block-for-cache', 'core-count'} & said.keys()" }
    for (int j = 0; j < n; j++)
      if (a[j][i] < 0)
        return i;
  return -1;
}

/* Rows of 32 MB lose the layer condition in every cache: 40 bytes an iteration in place of 24. */
#define WIDE 4000003
#define TALL 50
void wide_stencil(double b[restrict TALL][WIDE], double a[TALL][WIDE]) {
  for (int j = 1; j < TALL - 1; j++)
    // { dg-loop o3 "'this loop in blocks of' in said['block-for-cache']" }
    // { dg-loop o3 "1.2 < gain['block-for-cache'] < 2" }
    for (int i = 1; i < WIDE - 1; i++)
      b[j][i] = a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i];
}

void transpose(int n, double b[restrict n][n], double a[n][n]) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "'block-for-cache' in said and 'interchange-loops' not in said" }
    for (int j = 0; j < n; j++)
      b[i][j] = a[j][i];
}

/* 24 + 8 bytes an iteration become 24. */
double update_and_norm(int n, int m, double *restrict r, double *restrict q) {
  double norm = 0;
  // { dg-loop * "'line 111' in said['fuse-loops'] and 1.2 < gain['fuse-loops'] < 2" }
  for (long i = 0; i < 9L * n * m; i++)
    r[i] -= 3 * q[i];
  for (long i = 0; i < 9L * n * m; i++)
    norm += r[i] * r[i];
  return norm;
}

void in_a_time_loop(int n, int steps, double a[restrict n][n], double b[restrict n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      // { dg-loop * "'fuse this nest' in said['fuse-loops']" }
      for (int i = 0; i < n; i++)
        a[j][i] += b[j][i];
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        b[j][i] -= 0.5 * a[j][i];
  }
}

void reads_ahead(int n, int m, double *restrict a, double *restrict b) {
  // { dg-loop * "'fuse-loops' not in said" }
  for (long i = 0; i < 9L * n * m; i++)
    a[i] += b[i];
  for (long i = 0; i < 9L * n * m; i++)
    b[i] += a[i + 1];
}

void overwrites_too_soon(int n, int m, double *restrict a, double *restrict b) {
  // { dg-loop * "'fuse-loops' not in said" }
  for (long i = 1; i < 9L * n * m; i++)
    b[i] = a[i - 1] + a[i + 1];
  for (long i = 1; i < 9L * n * m; i++)
    a[i] = 0.5 * b[i];
}

void normalise(int n, int m, double *a) {
  double sum = 0;
  // { dg-loop * "'fuse-loops' not in said" }
  for (long i = 0; i < 9L * n * m; i++)
    sum += a[i];
  for (long i = 0; i < 9L * n * m; i++)
    a[i] /= sum;
}

void normalise_repeatedly(int n, int m, int steps, double *a) {
  for (int t = 0; t < steps; t++) {
    double sum = 0;
    // { dg-loop * "'fuse-loops' not in said" }
    for (long i = 0; i < 9L * n * m; i++)
      sum += a[i];
    for (long i = 0; i < 9L * n * m; i++)
      a[i] /= sum;
  }
}

void exchange(double *a);
void call_between(int n, int m, double *a) {
  // { dg-loop * "'fuse-loops' not in said" }
  for (long i = 0; i < 9L * n * m; i++)
    a[i] += 1;
  exchange(a);
  for (long i = 0; i < 9L * n * m; i++)
    a[i] *= 3;
}

void either(int n, int m, int which, double *a) {
  if (which)
    // { dg-loop * "'fuse-loops' not in said" }
    for (long i = 0; i < 9L * n * m; i++)
      a[i] += 1;
  else
    // { dg-loop * "'fuse-loops' not in said" }
    for (long i = 0; i < 9L * n * m; i++)
      a[i] *= 3;
}

void prefix_sums(int n, int m, double *a) {
  // { dg-loop * "not advice" }
  for (long i = 1; i < 9L * n * m; i++)
    a[i] += a[i - 1];
}

/* As in the reference BLAS: the loop over j holds two loops. */
void scale_and_multiply(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++)
      c[j][i] *= 3;
    for (int l = 0; l < n; l++)
      // { dg-loop o3 "'over j' in said['block-for-cache'] and 'moved out' in said['block-for-cache']" }
      for (int i = 0; i < n; i++)
        c[j][i] += b[j][l] * a[l][i];
  }
}

/* Here the first of them needs the finished row before. */
void row_after_row(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int j = 1; j < n; j++) {
    for (int i = 0; i < n; i++)
      c[j][i] = c[j - 1][i];
    for (int l = 0; l < n; l++)
      // { dg-loop * "'over j' not in said.get('block-for-cache', '')" }
      for (int i = 0; i < n; i++)
        c[j][i] += b[j][l] * a[l][i];
  }
}

void lower_triangle(int n, double a[restrict n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "'adapting the bounds' in said['interchange-loops']" }
    for (int j = i; j < n; j++)
      a[j][i] += b[j][i];
}

void upper_triangle(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    // { dg-loop * "not {'interchange-loops', 'block-for-cache'} & said.keys()" }
    for (int i = j; i < n; i++)
      a[j][i] *= 3;
}

void skewed_triangle(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    // { dg-loop * "not {'interchange-loops', 'block-for-cache'} & said.keys()" }
    for (int j = i; j < n - 1; j++)
      a[j][i] += a[j + 1][i - 1];
}

/* Its counters have the directions (later, same), but its variables (later, earlier). */
void receding_band(int n, int m, double a[][n]) {
  for (int i = 1; i < n; i++)
    // { dg-loop * "not {'interchange-loops', 'block-for-cache'} & said.keys()" }
    for (int j = n - i; j < n - i + m; j++)
      a[j][i] += a[j + 1][i - 1];
}

void transpose_in_place(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "'block-for-cache' in said and 'interchange-loops' not in said" }
    for (int j = 0; j < i; j++) {
      double kept = a[i][j];
      a[i][j] = a[j][i];
      a[j][i] = kept;
    }
}

void table_of_rows(int n, double **a) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "'the rows of a do not overlap' in said['interchange-loops']" }
    for (int j = 0; j < n; j++)
      a[j][i] *= 3;
}

void device(int n, volatile double (*a)[n]) {
  for (int i = 0; i < n; i++)
    // { dg-loop * "set(said) <= {'huge-pages'}" }
    for (int j = 0; j < n; j++)
      a[j][i] = 1;
}

double volatile_sum(int n, double *a) {
  volatile double sum = 0;
  // { dg-loop * "not advice" }
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

/* GCC makes a memset of the first.  16 + 24 bytes an iteration become 24. */
void clear_and_add(int n, int m, double *restrict a, double *restrict b) {
  // { dg-loop * "1.2 < gain['fuse-loops'] < 2" }
  for (long i = 0; i < 9L * n * m; i++)
    a[i] = 0;
  for (long i = 0; i < 9L * n * m; i++)
    a[i] += b[i] * b[i];
}

/* Each waits for its own chain, and fused they wait together. */
double two_sums(int n, double *a) {
  double sum = 0, squares = 0;
  // { dg-loop * "near(gain['fuse-loops'], 2, 0.3)" }
  for (int i = 0; i < n; i++)
    sum += a[i];
  for (int i = 0; i < n; i++)
    squares += a[i] * a[i];
  return sum * squares;
}
