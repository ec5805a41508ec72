// Each effect beyond the textbook model is charged under its name, where theory says that it acts.
// On Zen 3 an addition takes 3 cycles and forwarding 9; a line is 64 bytes, and a way of L1 4096.
// { dg-options scalar "-O2 -fno-tree-vectorize -Pmachine=znver3 -Pwarn=none -Pplacement=staggered -Psize=n=800 -Psize=lag=2 -Psize=rows=3001 -Psize=few=30 -Pstart=warm" }
// { dg-options vector "-O3 -march=znver3 -Pwarn=none -Pplacement=staggered -Psize=n=800 -Psize=lag=2 -Psize=rows=3001 -Psize=few=23" }
// { dg-options far "-O3 -march=znver3 -Pwarn=none -Pplacement=staggered -Psize=n=800 -Psize=lag=400 -Psize=rows=3001 -Psize=few=24" }
// { dg-options heap "-O3 -march=znver3 -Pwarn=none -Psize=n=800 -Psize=lag=2 -Psize=rows=3001 -Psize=few=24" }
// { dg-options textbook "-O3 -march=znver3 -Pwarn=none -Ptraffic=lc -Psize=n=800 -Psize=lag=2 -Psize=rows=3001 -Psize=few=23" }
// { dg-require * "x86-64" }
// { dg-loops textbook "all(not loop.ecm.penalties for loop in loops)" }
// { dg-loops * "all(loop.range[0] < loop.cycles_per_iteration < loop.range[1] for loop in loops)" }

void aligned(int n, double *restrict a, const double *restrict b, const double *restrict c) {
  // { dg-loop vector "'line-splits' not in penalty" }
  // Blocks from malloc split every other load: 2 loads of 4 iterations, at 1 cycle a split.
  // { dg-loop heap "near(cycles_per_iteration - penalty['set-up'] - penalty['loop-exit'], (1 + 2 * 0.5 * 1) / 4)" }
  for (int i = 0; i < n; i++)
    a[i] = b[i] + c[i];
}

void rows_of(int few, double *restrict a, const double *restrict b) {
  for (int j = 0; j < 8; j++)
    // 23 iterations take 7 steps, and 24 take 6.
    // { dg-loop vector "penalty['remainder'] > 0 and penalty['set-up'] > 0" }
    // { dg-loop far "'remainder' not in penalty and penalty['set-up'] > 0" }
    // { dg-loop far "'loop-exit' not in penalty" }
    for (int i = 0; i < few; i++)
      a[j * 32 + i] = 2 * b[j * 32 + i];
}

void row_sums(int few, double *restrict sums, const double *restrict a) {
  for (int j = 0; j < 32; j++) {
    double s = 0;
    // At least two rows of 30 fit the window, so their chains overlap.
    // { dg-loop scalar "penalty['short-chains'] < 0 and cycles_per_iteration <= 3 / 2" }
    for (int i = 0; i < few; i++)
      s += a[j * 32 + i];
    sums[j] = s;
  }
}

double one_sum(int few, const double *a) {
  double s = 0;
  for (int j = 0; j < 32; j++)
    // { dg-loop scalar "'short-chains' not in penalty and cycles_per_iteration == 3" }
    for (int i = 0; i < few; i++)
      s += a[j * 32 + i];
  return s;
}

void echo(long n, long lag, double *y) {
  // The check for overlap fails, and two iterations share a forwarding and an addition.
  // { dg-loop scalar,vector "iterations_per_pass == 1 and near(cycles_per_iteration, (9 + 3) / 2)" }
  // { dg-loop far "iterations_per_pass == 4 and cycles_per_iteration < 1" }
  for (long i = lag; i < n; i++)
    y[i] = y[i - lag] + 1;
}

void polynomial(int n, double *restrict y, const double *restrict x) {
  // Its ports need 3 cycles; llvm-mca says 5.2, as does a Zen 3.
  // { dg-loop scalar "penalty['full-scheduler'] > 0 and abs(cycles_per_iteration - 5.2) < 0.5" }
  for (int i = 0; i < n; i++) {
    double t = x[i];
    y[i] = 1 + t * (2.5 + t * (3 + t * (4 + t * (5 + t * (6 + t * 7)))));
  }
}

void long_columns(int rows, double a[][rows]) {
  for (int j = 0; j < rows; j++)
    // 3001 pages exceed the 2048 entries of the second TLB, and a walk takes 12 cycles.
    // { dg-loop scalar "penalty['tlb'] > 12 / 2 and 'set-conflicts' not in penalty" }
    for (int i = 0; i < rows; i++)
      a[i][j] += 1;
}

void one_set(double a[][512]) {
  for (int j = 0; j < 512; j++)
    // { dg-loop scalar "penalty['set-conflicts'] > 20 and 'tlb' not in penalty" }
    // { dg-loop scalar "'set-conflicts' in ecm.traffic_refinements" }
    for (int i = 0; i < 48; i++)
      a[i][j] += 1;
}

void padded(double a[][520]) {
  for (int j = 0; j < 512; j++)
    // { dg-loop scalar "'set-conflicts' not in penalty and cycles_per_iteration < 2" }
    for (int i = 0; i < 48; i++)
      a[i][j] += 1;
}

void far_apart(double *a) {
  // { dg-loop scalar "penalty['no-prefetch'] > 0 and bound == 'memory'" }
  for (long i = 0; i < 10000000; i++)
    a[40 * i] += 1;
}

void across_rows(double *restrict y, const double *restrict f, const double *restrict g) {
  for (long j = 0; j < 2500001; j++)
    // A dozen rows are as many streams along j; sixty are more than the prefetchers follow.
    // { dg-loop scalar "'no-prefetch' not in penalty" }
    for (long i = 0; i < 12; i++)
      y[j] += f[i * 2500001 + j];
  for (long j = 0; j < 2500001; j++)
    // { dg-loop scalar "penalty['no-prefetch'] > 0" }
    for (long i = 0; i < 60; i++)
      y[j] += g[i * 2500001 + j];
}

double random_branch(int n, const double *a) {
  double s = 0;
  // Half of random branches are mispredicted, at about 20 cycles each.
  // { dg-loop scalar "confidence_reasons == ['guessed branch'] and range[1] > 10" }
  for (int i = 0; i < n; i++)
    if (a[i] > 1)
      s += 3 / a[i];
  return s;
}

void at_the_edge(double a[][70], double b[][70]) {
  // 2 * 32 rows of 560 bytes lie between the 32 and 38 KiB of L1's edge.
  for (int j = 1; j < 32; j++)
    // { dg-loop scalar "ecm.traffic_refinements[:2] == ['halos', 'cache-edge']" }
    // { dg-loop textbook "ecm.traffic_refinements == []" }
    for (int i = 1; i < 69; i++)
      b[j][i] = a[j - 1][i] + a[j + 1][i];
}

void straddling(int n, double *a) {
  typedef double pair __attribute__((vector_size(16), aligned(8)));
  // Each load takes half of its data from the last store, so forwarding fails: 20 cycles.
  // { dg-loop scalar "near(cycles_per_iteration, 20 + 3)" }
  for (int i = 0; i < n; i++)
    *(pair *)(a + 2 * i + 1) = *(pair *)(a + 2 * i) + 1;
}
