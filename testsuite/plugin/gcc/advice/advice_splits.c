/* Distribution and unroll-and-jam are advised where they are legal and pay, and nowhere else. */
// { dg-options o3 "-O3 -Pmachine=znver3 -Pwarn=none -Psize=n=2000 -Psize=m=4000000 -Psize=few=4" }
// { dg-require * "x86-64" }

void project(int n, double a[restrict n][n], const double *restrict q, double *restrict r) {
  for (int j = 0; j < n; j++) {
    r[j] = 0;
    // { dg-loop * "'j at line 6 around this loop and the loop over i at line 13' in said['distribute-loops']" }
    // { dg-loop * "'order i, j' in said['distribute-loops'] and ' if ' not in said['distribute-loops']" }
    for (int i = 0; i < n; i++)
      r[j] += q[i] * a[i][j];
    // { dg-loop * "'distribute-loops' not in said" }
    for (int i = 0; i < n; i++)
      a[i][j] -= q[i] * r[j];
  }
}

void filter(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    double y = 0;
    // { dg-loop * "'making y an array over j' in said['distribute-loops']" }
    // { dg-loop * "not {'interchange-loops', 'unroll-and-jam'} & said.keys()" }
    for (int i = 0; i < n; i++)
      a[i][j] = y = 0.5 * y + a[i][j];
  }
}

void lu(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      // { dg-loop * "'making w an array over j' in said['distribute-loops']" }
      // { dg-loop * "'for each j as soon as its last k is done' in said['distribute-loops']" }
      for (int k = 0; k < j; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
    }
    for (int j = i; j < n; j++)
      // { dg-loop * "'interchange-loops' in said and 'distribute-loops' not in said" }
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

void left_looking_lu(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      // { dg-loop * "'order k, i, j' in said['distribute-loops']" }
      for (int i = k + 1; i < n; i++)
        a[i][j] -= a[i][k] * a[k][j];
    for (int i = j + 1; i < n; i++)
      a[i][j] /= a[j][j];
  }
}

void back_substitution(int n, double *restrict x, double a[n][n]) {
  for (int j = n - 1; j >= 0; j--) {
    double s = x[j];
    // { dg-loop * "'backwards' in said['distribute-loops'] and 'rounding' in said['distribute-loops']" }
    for (int k = j + 1; k < n; k++)
      s -= a[k][j] * x[k];
    x[j] = s / a[j][j];
  }
}

/* The first part needs all that the second has made of the column before. */
void chained(int n, double a[restrict n][n], double *restrict r) {
  for (int j = 1; j < n; j++) {
    // { dg-loop * "'distribute-loops' not in said" }
    for (int i = 0; i < n; i++)
      r[j] += a[i][j - 1];
    // { dg-loop * "'distribute-loops' not in said" }
    for (int i = 0; i < n; i++)
      a[i][j] -= r[j];
  }
}

/* The variable lies in memory, where all columns would share it. */
double shared;
void filter_in_memory(int n, double a[restrict n][n]) {
  for (int j = 0; j < n; j++) {
    shared = 0;
    // { dg-loop * "'distribute-loops' not in said" }
    for (int i = 0; i < n; i++)
      a[i][j] = shared = 0.5 * shared + a[i][j];
  }
}

/* Four rows are four streams, and another order would sweep the sums six times. */
void few_rows(long m, long few, double *restrict y, const double *restrict f) {
  for (long j = 0; j < m; j++) {
    double t = 0;
    // { dg-loop * "not {'interchange-loops', 'distribute-loops', 'block-for-cache'} & said.keys()" }
    for (long i = 0; i < few; i++)
      t += f[i * m + j];
    y[j] = t;
  }
}

#define SMALL 240
void dot_products(double *restrict y, const double a[SMALL][SMALL], const double *x) {
  for (int i = 0; i < SMALL; i++) {
    double s = 0;
    // { dg-loop * "said['unroll-and-jam'].startswith('unroll the loop over i')" }
    // { dg-loop * "'rounding' not in said['unroll-and-jam'] and gain['unroll-and-jam'] > 2" }
    for (int j = 0; j < SMALL; j++)
      s += a[i][j] * x[j];
    y[i] = s;
  }
}

/* Each row needs the result of the one before. */
void gauss_seidel(double *restrict x, const double a[SMALL][SMALL]) {
  for (int i = 0; i < SMALL; i++) {
    double s = 0;
    // { dg-loop * "'unroll-and-jam' not in said" }
    for (int j = 0; j < SMALL; j++)
      s += a[i][j] * x[j];
    x[i] = s;
  }
}

/* The directions are (later, earlier). */
void skewed(double a[SMALL][SMALL]) {
  for (int i = 1; i < SMALL; i++)
    // { dg-loop * "'unroll-and-jam' not in said" }
    for (int j = 1; j < SMALL - 1; j++)
      a[i][j] = 0.5 * a[i][j - 1] + a[i - 1][j + 1];
}

/* Nothing is shared, and nothing waits. */
void sweep(double a[restrict SMALL][SMALL], double b[SMALL][SMALL]) {
  for (int i = 0; i < SMALL; i++)
    // { dg-loop * "'unroll-and-jam' not in said" }
    for (int j = 0; j < SMALL; j++)
      a[i][j] += b[i][j];
}

/* In a narrow tile, each row starts anew from memory in either order. */
void tiled_stencil(int n, long few, double b[restrict 3 * n][3 * n], double a[3 * n][3 * n], double *w) {
  for (int top = 0; top < 3 * n - 64; top += 32)
    for (int left = 0; left < 3 * n - 64; left += 32)
      for (int j = top; j < top + 32; j++)
        for (int i = left; i < left + 32; i++) {
          // { dg-loop * "gain.get('distribute-loops', 1) < 2" }
          for (long k = 0; k < few; k++)
            b[j][i] += w[k] * a[j + k][i];
          for (long k = 1; k < few; k++)
            b[j][i] += w[k] * a[j][i + k];
        }
}
