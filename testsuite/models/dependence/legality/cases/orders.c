// Nests that look freer than they are.  An "is" line is one change of order that keeps the result,
// and no other does; see ../../proofs.bats.
#define N 2048

// is last_negative: parallel j, keeping the last at
// is last_negative: parallel i, keeping the last at
int last_negative(int n, double (*restrict a)[N]) {
  int at = -1;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (a[i][j] < 0)
        at = i * N + j;
  return at;
}

// is largest: parallel j, reducing best, keeping the last at
// is largest: parallel i, reducing best, keeping the last at
int largest(int n, double (*restrict a)[N]) {
  int at = -1;
  double best = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (a[i][j] > best)
        best = a[i][j], at = i * N + j;
  return at;
}

// The place is noted when the minimum is not taken.
int elsewhere(int n, const double *a) {
  int at = -1;
  double least = 0;
  for (int i = 0; i < n; i++)
    if (a[i] <= least)
      least = a[i];
    else
      at = i;
  return at;
}

// In another order, other elements of `rare` would be read.
double beside_best(int n, const int *key, const double *rare) {
  int best = 0;
  double beside = 0;
  for (int i = 0; i < n; i++)
    if (key[i] > best)
      best = key[i], beside = rare[i];
  return best + beside;
}

// Each step needs the sums of the last.
// is steps: parallel i
// is steps: parallel j, reducing s
// is steps: interchange i j
// is steps: block i j
// is steps: distribute i j
// is steps: parallel t, reducing row
void steps(int n, double *restrict row, const double *restrict y) {
  for (int t = 0; t < n; t++)
    for (int i = 0; i < n; i++) {
      double s = row[i] + 1;
      for (int j = 0; j < n; j++)
        s += y[j];
      row[i] = s;
    }
}

// is counter: parallel j, computing k
// is counter: parallel i, computing k
// is counter: interchange j i, computing k
// is counter: block j i, computing k
void counter(int n, double (*restrict a)[N]) {
  int k = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] = k++;
}

// With s < 0, the directions are (later, earlier).
// is clamped: parallel i
void clamped(int n, int s, double (*restrict a)[N]) {
  int lo = s > 0 ? s : 0;
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      a[i + lo][j] = a[i + s][j + 1] + 1;
}

// With p[i] == q[i], the second store undoes the first.
void edges(int n, const int *restrict p, const int *restrict q, double *restrict w) {
  for (int i = 0; i < n; i++) {
    double x = w[p[i]], y = w[q[i]];
    w[p[i]] = x + 1;
    w[q[i]] = y + 1;
  }
}

// A NaN starts this maximum anew.
double restart(int n, const double *a) {
  double m = 0;
  for (int i = 0; i < n; i++)
    m = m > a[i] ? m : a[i];
  return m;
}

// It is compared as unsigned, and kept as int.
int mixed(int n, const unsigned *a) {
  int m = 0;
  for (int i = 0; i < n; i++)
    m = a[i] > (unsigned)m ? a[i] : m;
  return m;
}

void safe_length(int n, int k, double *a) {
#pragma omp simd safelen(8)
  for (int i = k; i < n; i++)
    a[i] = a[i - k] + 1;
}

void plain_simd(int n, int k, double *a) {
#pragma omp simd
  for (int i = 0; i < n; i++)
    a[i] = a[i + k] + 1;
}

void no_vector_dependence(int n, int k, double *a) {
#pragma GCC ivdep
  for (int i = 0; i < n; i++)
    a[i] = a[i + k] + 1;
}

double *cell(double *, int, int);

// Both b and from are made from a.
void smear(int n, double *restrict a) {
  double *b = cell(a, 1, -1);
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++)
      b[i * N + j] = a[i * N + j] + 1;
}

void squeeze(int n, double *restrict a) {
  double *from = a;
  while (*from == 0)
    from++;
  for (int i = 0; i < n; i++)
    a[i] = from[i] + 1;
}

int lookup(int);

// Two values of one variable are two offsets, so the loops cannot be fused.
// is namesakes: parallel i
// is namesakes: parallel k
void namesakes(int n, double *restrict a, double *restrict b) {
  int at = lookup(0), previous = at;
  at = lookup(1);
  for (int i = 0; i < n; i++)
    a[i + previous] += 1;
  for (int k = 0; k < n; k++)
    b[k] += a[k + at];
}

// is one_offset: parallel i
// is one_offset: parallel k
// is one_offset: fuse i k
void one_offset(int n, double *restrict a, double *restrict b) {
  int at = lookup(0);
  for (int i = 0; i < n; i++)
    a[i + at] += 1;
  for (int k = 0; k < n; k++)
    b[k] += a[k + at];
}

// is zero_pitch: parallel i, if m >= 1
void zero_pitch(int n, unsigned long m, double *restrict a, const double *restrict y) {
  for (int i = 0; i < n; i++)
    a[i * m] = y[i];
}

// is tables: parallel k, if the rows of a do not overlap
// is tables: parallel j, if the rows of a do not overlap
// is tables: interchange k j, if the rows of a do not overlap
// is tables: block k j, if the rows of a do not overlap
// is tables: distribute k j, if the rows of a do not overlap
void tables(int n, double ***a) {
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      a[k][j][0] *= 2;
}

// Two planes of one array, with a halo.
// is planes: parallel k
// is planes: parallel i
// is planes: interchange k i
// is planes: block k i
// is planes: distribute k i
void planes(int nx, int nz, double *a) {
  for (int k = 0; k < nz + 1; k++)
    for (int i = 0; i < nx + 1; i++) {
      a[k * (nx + 1) + i] = k;
      a[(nz + 1) * (nx + 1) + k * (nx + 1) + i] = i;
    }
}

// With r < 2, the test is never met.
// is skipped_test: parallel i, if r >= 2
void skipped_test(int n, int r, double *a) {
  for (int i = 2; i < n; i++) {
    if (i == r)
      break;
    a[i] = 1;
  }
}

// is collapsed: parallel i, reducing c, reducing d
int collapsed(int n, int m, const double *a) {
  int c = 0, d = 0;
#pragma omp parallel for collapse(2) reduction(+ \
                                               : c, d)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (a[i * m + j] > 0)
        c++;
      d += 2;
    }
  return c + d;
}

int limit;

// is global_bound: parallel i, if a and limit do not overlap
void global_bound(int *a) {
  for (int i = 0; i < limit; i++)
    a[i] = 0;
}

union either {
  long whole[64];
  double real[64];
};

// is members: parallel i, if p and q do not overlap
void members(int n, union either *p, union either *q) {
  for (int i = 0; i < n; i++)
    p->whole[i + 1] = (long)q->real[i];
}

typedef double __attribute__((may_alias)) any;

// is attribute: parallel i, if a and b do not overlap
void attribute(int n, any *a, const long *b) {
  for (int i = 0; i < n; i++)
    a[i] = (double)b[i];
}

double y0(double);

// is bessel: parallel i
void bessel(int n, double *restrict a) {
  for (int i = 0; i < n; i++)
    a[i] = y0(a[i]);
}

// lgamma leaves the sign in a variable that all iterations share.
extern int signgam;
void gamma_signs(int n, double *restrict a, int *restrict signs) {
  for (int i = 0; i < n; i++) {
    a[i] = __builtin_lgamma(a[i]);
    signs[i] = signgam;
  }
}
