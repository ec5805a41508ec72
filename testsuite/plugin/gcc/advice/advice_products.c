/* A matrix product is told by its subscripts and operations. */
// { dg-options o2 "-O2 -Pmachine=znver3 -Pwarn=none -Psize=n=500 -Psize=ld=600" }
// { dg-options o3 "-O3 -Pmachine=haswell -Pwarn=none -Psize=n=500 -Psize=ld=600" }
// { dg-require * "x86-64" }

void plain(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // { dg-loop * "'cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ...) of a and b into c' in said['call-blas']" }
      // { dg-loop * "'alpha 1 and beta 1' in said['call-blas']" }
      // { dg-loop * "'tuned' in said['call-blas']" }
      // { dg-loop * "'rounding' in said['call-blas']" }
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void first_transposed(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      // { dg-loop * "'CblasTrans, CblasNoTrans, ...) of a and b' in said['call-blas']" }
      // { dg-loop * "'alpha -1 and beta 1' in said['call-blas']" }
      for (int j = 0; j < n; j++)
        c[i][j] -= b[k][j] * a[k][i];
}

void result_transposed(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // { dg-loop * "'CblasTrans, CblasTrans, ...) of b and a' in said['call-blas']" }
      for (int k = 0; k < n; k++)
        c[j][i] += a[i][k] * b[k][j];
}

void in_floats(int n, int ld, float x, float *c, float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      // { dg-loop * "'cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans' in said['call-blas']" }
      // { dg-loop * "'alpha as in the source and beta 0' in said['call-blas']" }
      // { dg-loop * "'do not overlap' in said['call-blas']" }
      // { dg-loop * "'ld >= n' in said['call-blas']" }
      for (int k = 0; k < n; k++)
        s += a[i * ld + k] * b[j * ld + k];
      c[i * ld + j] = x * s;
    }
}

void scaled_first(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i][j] *= 3;
    for (int k = 0; k < n; k++) {
      double t = 2 * a[i][k];
      // { dg-loop * "'in loops before the call' in said['call-blas']" }
      for (int j = 0; j < n; j++)
        c[i][j] += t * b[k][j];
    }
  }
}

void in_tiles(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int first = 0; first < n; first += 64) {
    int end = first + 64 < n ? first + 64 : n;
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++)
        // { dg-loop * "'over i' in said['call-blas']" }
        for (int j = first; j < end; j++)
          c[i][j] += a[i][k] * b[k][j];
  }
}

void in_place(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * c[k][j];
}

void convolution(int n, double c[restrict n][n], double *x, double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += x[i + k] * b[k][j];
}

void no_product(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] + b[k][j];
}

void decaying(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] = 0.5 * c[i][j] + a[i][k] * b[k][j];
}

void three_factors(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j] * a[i][j];
}

void same_axes(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][j] * b[k][j];
}

void integers(int n, int c[restrict n][n], int a[n][n], int b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

void triangle(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < i; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

void wider_sum(int n, float c[restrict n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      // { dg-loop * "'call-blas' not in said" }
      for (int k = 0; k < n; k++)
        s += a[i][k] * b[k][j];
      c[i][j] = s;
    }
}

void squared(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double s = 0;
      // { dg-loop * "'call-blas' not in said" }
      for (int k = 0; k < n; k++)
        s += a[i][k] * b[k][j];
      c[i][j] = s * s;
    }
}

/* Each row starts from the finished one before. */
void row_after_row(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 1; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i][j] = c[i - 1][j];
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
  }
}

void scaled_between(int n, double c[restrict n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      c[i][0] *= 2;
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

void table_of_rows(int n, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      // { dg-loop * "'call-blas' not in said" }
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}
