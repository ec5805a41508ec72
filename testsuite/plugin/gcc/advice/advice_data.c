/* Advice on where data lies and how it is stored. */
// { dg-options plain "-O3 -march=sandybridge -Pwarn=none -Psize=n=20000000" }
// { dg-options apart "-O3 -march=sandybridge -Pwarn=none -Psize=n=20000000 -Pplacement=staggered
//   -Pno-advice=non-temporal-stores,core-count" }
// { dg-options small "-O3 -march=sandybridge -Pwarn=none -Psize=n=100" }
// { dg-options threads "-O3 -march=sandybridge -Pwarn=none -Psize=n=20000000 -Pcores=8" }
// { dg-require * "x86-64" }

/* Without the write-allocate, 32 of 40 bytes are left. */
void triad(int n, double *restrict a, double *b, double *c, double *d) {
  // { dg-loop threads "1.1 < gain['non-temporal-stores'] <= 1.3" }
  // { dg-loop threads "advice[-1].id == 'core-count' and 'will not help' in advice[-1].text" }
  // { dg-loop plain "f'on {ecm.saturation_cores:.0f} cores' in said['core-count']" }
  // { dg-loop plain "0.9 <= gain['core-count'] / (cycles_per_iteration / ecm.links[2].cycles) <= 1" }
  // { dg-loop apart,small "not advice" }
  for (int i = 0; i < n; i++)
    a[i] = b[i] + c[i] * d[i];
}

void floats(int n, float *restrict y, float *x) {
  // { dg-loop threads "'_mm_stream_ps' in said['non-temporal-stores']" }
  for (int i = 0; i < n; i++)
    y[i] = 2 * x[i];
}

/* Each row starts and ends within a line, which costs more than a short one gains. */
void short_rows(int n, double (*restrict y)[258], double (*x)[258]) {
  for (int j = 0; j < n; j++)
    // { dg-loop plain "'non-temporal-stores' not in said" }
    for (int i = 1; i < 257; i++)
      y[j][i] = 2 * x[j][i];
}

void adjoining_rows(int n, double (*restrict y)[258], double (*x)[258]) {
  for (int j = 0; j < n; j++)
    // { dg-loop plain "gain['non-temporal-stores'] > 1.1" }
    for (int i = 0; i < 258; i++)
      y[j][i] = 2 * x[j][i];
}

void update(int n, double *restrict y, double *x) {
  // { dg-loop * "'non-temporal-stores' not in said" }
  for (int i = 0; i < n; i++)
    y[i] += 2 * x[i];
}

void every_other(int n, double *restrict y, double *x) {
  // { dg-loop * "not {'non-temporal-stores', 'struct-of-arrays'} & said.keys()" }
  for (int i = 0; i < n; i += 2)
    y[i] = x[i];
}

void sometimes(int n, double *restrict y, double *x) {
  // { dg-loop * "'non-temporal-stores' not in said" }
  for (int i = 0; i < n; i++)
    if (x[i] > 0)
      y[i] = x[i];
}

struct particle {
  double x, y, z, vx, vy, vz, mass, charge;
};

/* 128 bytes an iteration become 24. */
void move(int n, struct particle *p) {
  // { dg-loop threads "near(gain['struct-of-arrays'], 128 / 24, 0.15)" }
  // { dg-loop plain "'16 of every 64 bytes' in said['struct-of-arrays']" }
  for (int i = 0; i < n; i++)
    p[i].x += p[i].vx;
}

struct pair {
  double re, im;
};

void rotate(int n, struct pair *z) {
  // { dg-loop * "'struct-of-arrays' not in said" }
  for (int i = 0; i < n; i++)
    z[i] = (struct pair){-z[i].im, z[i].re};
}

#define TRANSPOSE(name, pitch) \
  void name(double b[restrict 256][264], double a[256][pitch])

TRANSPOSE(power_of_two, 512) {
  for (int i = 0; i < 256; i++)
    // { dg-loop plain "'of a from 512 to 520 elements' in said['pad-leading-dimension']" }
    for (int j = 0; j < 256; j++)
      b[i][j] = a[j][i];
}

TRANSPOSE(padded, 520) {
  for (int i = 0; i < 256; i++)
    // { dg-loop * "'pad-leading-dimension' not in said" }
    for (int j = 0; j < 256; j++)
      b[i][j] = a[j][i];
}

void ten_streams(double *restrict s, double *a, double *b, double *c, double *d, double *e,
                 double *f, double *g, double *h, double *k) {
  // { dg-loop plain "'320 bytes' in said['stagger-allocations']" }
  // { dg-loop apart "'stagger-allocations' not in said" }
  for (int i = 0; i < 50000; i++)
    s[i] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i] + k[i];
}

void gather(int n, double *restrict y, double *x, int *index) {
  // { dg-loop plain "not advice" }
  for (int i = 0; i < n; i++)
    y[i] = x[index[i]];
}
