// Bytes per iteration on the links L1-L2, L2-L3 and L3-memory, worked out by hand for caches of
// 32 KiB, 256 KiB and 20 MiB with 64-byte lines.
// { dg-options inclusive "-O2 -fno-tree-vectorize -Pwarn=none -Pmachine=sandybridge" }
// { dg-options cold "-O2 -Pwarn=none -Pmachine=sandybridge -Pstart=cold" }
// { dg-options victim "-O2 -Pwarn=none -Pmachine=znver3" }
enum { BIG = 1 << 24,
       N = 3000 };
typedef double matrix[N][N];

void copy(double *restrict a, const double *b) {
  // { dg-loop inclusive "volumes == [24, 24, 24] and ecm.links[2].store_bytes == 8" }
  // Lines from memory bypass a victim cache, and clean lines are evicted into it.
  // { dg-loop victim "[(l.load_bytes, l.store_bytes) for l in ecm.links] == [(16, 8), (0, 16), (16, 8)]" }
  for (int i = 0; i < BIG; i++)
    a[i] = 2 * b[i];
}

void single(float *restrict a, const float *b) {
  // { dg-loop inclusive "volumes == [12, 12, 12]" }
  for (int i = 0; i < BIG; i++)
    a[i] = 2 * b[i];
}

void fits_l2(double *a) {
  // { dg-loop inclusive "volumes == [16, 0, 0]" }
  // { dg-loop cold "volumes == [16, 16, 16]" }
  for (int i = 0; i < 10000; i++)
    a[i] += 1;
}

void every_line(double *a) {
  // { dg-loop inclusive "volumes == [128, 128, 128]" }
  for (int i = 0; i < BIG; i += 32)
    a[i] += 1;
}

// A column of b is 192 kB: it misses L1, but its lines stay in L2 for the next seven columns.
void transpose(matrix b, matrix a) {
  for (int j = 0; j < N; j++)
    // { dg-loop inclusive "all(map(near, volumes, [136, 24, 24]))" }
    for (int i = 0; i < N; i++)
      b[i][j] = a[j][i];
}

// x, of 24 kB, and a row do not fit L1 together.
void matrix_vector(double *restrict y, matrix a, const double *x) {
  for (int j = 0; j < N; j++)
    // { dg-loop inclusive "all(map(near, volumes, [16, 8, 8]))" }
    for (int i = 0; i < N; i++)
      y[j] += a[j][i] * x[i];
}

void interleaved(matrix b, double w[N][N][2]) {
  for (int j = 0; j < N; j++)
    // { dg-loop inclusive "all(map(near, volumes, [32, 32, 32]))" }
    for (int i = 0; i < N; i++)
      b[j][i] = w[j][i][0] * w[j][i][1];
}

void repeated(double *a) {
  for (int step = 0; step < 1000; step++)
    // { dg-loop cold "near(volumes[0], 16) and near(volumes[2], 0.016)" }
    for (int i = 0; i < 10000; i++)
      a[i] = a[i] * a[i] + step;
}

// The second loop finds the row that the first has brought in.
void siblings(double (*a)[1000]) {
  for (int j = 0; j < 100000; j++) {
    double sum = 0;
    // { dg-loop inclusive "near(volumes[2], 8)" }
    for (int i = 0; i < 1000; i++)
      sum += a[j][i];
    double squares = 0;
    // { dg-loop inclusive "volumes == [0, 0, 0]" }
    for (int i = 0; i < 1000; i++)
      squares += (a[j][i] - sum) * (a[j][i] - sum);
    if (squares < 0)
      __builtin_abort();
  }
}

void upwind(double *restrict o, const double *v, const double *q) {
  // { dg-loop inclusive "all(map(near, volumes, [32, 32, 32]))" }
  for (int j = 1; j < BIG; j++)
    o[j] = v[j] * q[v[j] > 0 ? j - 1 : j];
}

int table[256];

void look_up(int *restrict out, const unsigned char *in) {
  // { dg-loop inclusive "near(volumes[2], 9)" }
  for (int i = 0; i < 4 * BIG; i++)
    out[i] = table[in[i]];
}

void rows_of_pointers(double **b, double **a) {
  for (int j = 1; j < N; j++)
    // { dg-loop inclusive "all(map(near, volumes, [32, 24, 24]))" }
    for (int i = 0; i < N; i++)
      b[j][i] = a[j - 1][i] + a[j][i];
}
