/* Plain nests, each with its plans and its data; see ../check.h. */
#include <math.h>
#include <stddef.h>
#include <string.h>

// plans axpy: | --plain | --block 48 --cells 3 --storage x=readonly
void axpy(int n, double a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}

// plans backwards: --block 32 --cells 2
void backwards(size_t n, const float *from, float *to) {
  for (size_t i = n; i > 1; i -= 2)
    *to++ = expf(from[i - 1]) > 1 ? sqrtf(fabsf(from[i - 2])) : -1;
}

// plans product: --plain --block 8x4 | --block 8x4 --cells 2x3 --storage b=readonly
void product(int n, int m, int l, double a[n][l], double b[l][m], double c[n][m]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      c[i][j] *= 0.5;
    for (int k = 0; k < l; k++)
      for (int j = 0; j < m; j++)
        c[i][j] += a[i][k] * b[k][j];
  }
}

// plans dot: --block 32 | --block 24 --cells 3
double dot(long n, double start, const double *x, const double *y) {
  double sum = start;
  for (long i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

// plans extremes: --block 8x3 --cells 2x2
double extremes(int n, int m, const float *a) {
  float most = -5;
  int negative = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (a[j * n + i] > most)
        most = a[j * n + i];
      negative += a[j * n + i] < 0;
    }
  return most + (double)negative;
}

// plans total: --block 32 --cells 2
void total(int n, const double *restrict x, double *restrict sum) {
  for (int i = 0; i < n; i++)
    if (x[i] > 0)
      *sum -= x[i];
}

// plans histogram: --block 32
void histogram(int n, const int *bin, int *counts) {
  for (int i = 0; i < n; i++)
    counts[bin[i]]++;
}

// plans sparse: --block 32
void sparse(int n, const int *start, const int *column, const double *value, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

// plans triangle: --block 8x4 --cells 1x2
void triangle(int n, const double *x, double *packed) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      packed[i * n + j] = x[i] * x[j];
}

// plans eliminate: --block 8x4
void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    a[k][k] += 20;
    double pivot = a[k][k];
    for (int i = k + 1; i < n; i++)
      a[i][k] /= pivot;
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

// plans two_nests: --block 32
void two_nests(int n, int m, const double *a, const double *x, double *y, double *z) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i * n + j] * x[j];
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      z[j] += a[i * n + j] * y[i];
}

struct particle {
  double x, y;
  float mass;
  int kind;
};

// plans records: --block 32
void records(int n, struct particle *p, double *force) {
  for (int i = 0; i < n; i++) {
    double sum[2] = {0, 0};
    for (int j = 0; j < n; j++) {
      double apart[2] = {p[j].x - p[i].x, p[j].y - p[i].y};
      for (int d = 0; d < 2; d++)
        sum[d] += apart[d] / (1 + hypot(apart[0], apart[1]));
    }
    force[i] = sum[0] - sum[1];
    p[i].mass = 2;
    p[i].kind = i & 3;
  }
}

// plans escape: --block 8x4
void escape(int n, int limit, int *counts) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      double re = 0, im = 0;
      int k = 0;
      while (k < limit && re * re + im * im < 4) {
        double next = re * re - im * im + 3.0 * x / n - 2;
        im = 2 * re * im + 2.0 * y / n - 1;
        re = next;
        k++;
      }
      counts[y * n + x] = k;
    }
}

// plans four_deep: --block 4x2x2 | --block 1x1x128
void four_deep(int n, double a[n][n][n][n], double b[n][n][n][n]) {
  for (int l = 0; l < n; l++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
          b[l][k][j][i] = a[i][j][k][l];
}

// plans bytes: --block 32
void bytes(unsigned n, const unsigned char *in, unsigned char *out) {
  for (unsigned i = 0; i < n; i++)
    out[i] = in[i] > 200 ? 255 : (in[i] ^ in[n - 1 - i]) + 55;
}

// plans many_rows: --block 1x1
void many_rows(int n, int m, float *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[j * n + i] += (float)j;
}

// plans ranged: --block 32
void ranged(float *first, const float *last) {
  for (; first != last; first++)
    *first += 1;
}

// plans red_black: --block 8x4
void red_black(int n, double a[n][n], double b[n][n]) {
  for (int colour = 0; colour < 2; colour++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1 + (j + colour) % 2; i < n - 1; i += 2)
        b[j][i] += a[j - 1][i] + a[j][i + 1];
}

// plans located: --block 8x3 --cells 2x2
int located(int n, int m, const int *a) {
  int most = -1, least = 99, first = -1, last = -1, seen = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int value = a[j * n + i];
      if (value > most)
        most = value, first = i * m + j;
      if (value <= least)
        least = value, last = i * m + j;
      if (value == 5)
        seen = i + j;
    }
  return most + least + first + 1000 * last + 1000000 * seen;
}

// plans looked_up: --block 32
void looked_up(int n, int *image, const int *table) {
  for (int i = 0; i < n; i++) {
    unsigned bits = (unsigned)table[image[i]] + 1;
    image[i] = __builtin_popcount(bits) + __builtin_clz(bits) * __builtin_ctz(bits) + (int)((bits >> 3 | bits << 29) % 97) +
               (int)lround(asinh(bits));
  }
}

// plans tiled: --block 4x4
void tiled(int n, float *a, const float *b) {
  for (int jj = 0; jj < n; jj += 8)
    for (int j = jj; j < jj + 8 && j < n; j++)
      for (int i = 0; i < n; i++)
        a[j * n + i] = b[i * n + j];
}

// plans reversed: --block 32
void reversed(int n, struct particle *to, const struct particle *from) {
  for (int i = 0; i < n; i++)
    to[i] = from[n - 1 - i];
}

// plans rotated: --block 32
void rotated(int n, double _Complex *z, const double _Complex *w, double _Complex *restrict sum) {
  for (int i = 0; i < n; i++) {
    z[i] = z[i] * ~w[i] + __real__ w[i];
    *sum += w[i] * w[i];
  }
}

// plans at_least_once: --block 32 --depth 1 | --block 32 --depth 2 --ghost fixed
void at_least_once(int n, int steps, float *a, float *b) {
  int step = 0;
  do {
    for (int i = 1; i < n; i++)
      b[i] = a[i - 1];
    for (int i = 1; i < n; i++)
      a[i] = b[i];
  } while (++step < steps);
}

// plans overlapping:
void overlapping(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    to[i] = 2 * from[i];
}

// plans short_pitch:
void short_pitch(int n, int pitch, double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[j * pitch + i] = a[j * pitch + i] * 2 + j;
}

#ifdef CHECKING
CHECK(axpy) {
  int n = 301;
  double a = 1.5, *x = doubles(n), *y = doubles(n);
  RUN(axpy, axpy(n, a, x, y));
}
CHECK(backwards) {
  size_t n = 155;
  float *from = floats(n), *to = floats(n / 2);
  RUN(backwards, backwards(n, from, to));
}
CHECK(product) {
  int n = 13, m = 21, l = 9;
  void *a = doubles(n * l), *b = doubles(l * m), *c = doubles(n * m);
  RUN(product, product(n, m, l, a, b, c));
}
CHECK(dot) {
  long n = 211;
  double start = 3, *x = doubles(n), *y = doubles(n), final_sum;
  RUN(dot, final_sum = dot(n, start, x, y));
  keep(final_sum);
  reorders();
}
CHECK(extremes) {
  int n = 19, m = 11, final_negative = 0;
  float *a = floats(n * m), final_most = 0;
  double both = 0;
  RUN(extremes, both = extremes(n, m, a));
  keep(both + final_most + final_negative);
}
CHECK(total) {
  int n = 150;
  double *x = doubles(n), *sum = doubles(1);
  RUN(total, total(n, x, sum));
  reorders();
}
CHECK(histogram) {
  int n = 200, *bin = ints(n), *counts = ints(10);
  RUN(histogram, histogram(n, bin, counts));
}
CHECK(sparse) {
  int n = 40, *start = ints(n + 1);
  for (int i = 0; i < n; i++)
    start[i + 1] += start[i];
  int *column = ints(start[n]);
  double *value = doubles(start[n]), *x = doubles(10), *y = doubles(n);
  RUN(sparse, sparse(n, start, column, value, x, y));
}
CHECK(triangle) {
  int n = 21;
  double *x = doubles(n), *packed = doubles(n * n);
  RUN(triangle, triangle(n, x, packed));
}
CHECK(eliminate) {
  int n = 14;
  void *a = doubles(n * n);
  RUN(eliminate, eliminate(n, a));
}
CHECK(two_nests) {
  int n = 37, m = 41;
  double *a = doubles(n * m), *x = doubles(n), *y = doubles(m), *z = doubles(n);
  RUN(two_nests, two_nests(n, m, a, x, y, z));
  reorders();
}
CHECK(records) {
  int n = 35;
  struct particle *p = (void *)doubles(3 * n);
  double *force = doubles(n);
  RUN(records, records(n, p, force));
}
CHECK(escape) {
  int n = 19, limit = 30, *counts = ints(n * n);
  RUN(escape, escape(n, limit, counts));
}
CHECK(four_deep) {
  int n = 5;
  void *a = doubles(625), *b = doubles(625);
  RUN(four_deep, four_deep(n, a, b));
}
CHECK(bytes) {
  unsigned n = 99;
  void *in = floats(25), *out = ints(25);
  RUN(bytes, bytes(n, in, out));
}
CHECK(many_rows) {
  int n = 1, m = 66000;
  float *a = floats(n * m);
  RUN(many_rows, many_rows(n, m, a));
}
CHECK(ranged) {
  float *first = floats(77);
  long bytes_to_last = 77 * sizeof(float);
  RUN(ranged, ranged(first, first + 77));
}
CHECK(red_black) {
  int n = 21;
  void *a = doubles(n * n), *b = doubles(n * n);
  RUN(red_black, red_black(n, a, b));
}
CHECK(located) {
  int n = 19, m = 11, *a = ints(n * m), all = 0;
  int final_most = 0, final_least = 0, final_first = 0, final_last = 0, final_seen = 0;
  RUN(located, all = located(n, m, a));
  keep(all + final_most + final_least + final_first + 1000 * final_last + 1000000 * final_seen);
}
CHECK(looked_up) {
  int n = 77, *image = ints(n), *table = ints(10);
  RUN(looked_up, looked_up(n, image, table));
}
CHECK(tiled) {
  int n = 21;
  float *a = floats(n * n), *b = floats(n * n);
  RUN(tiled, tiled(n, a, b));
}
CHECK(reversed) {
  int n = 35;
  void *to = doubles(3 * n), *from = doubles(3 * n);
  RUN(reversed, reversed(n, to, from));
}
CHECK(rotated) {
  int n = 45;
  void *z = doubles(2 * n), *w = doubles(2 * n), *sum = doubles(2);
  RUN(rotated, rotated(n, z, w, sum));
  reorders();
}
CHECK(at_least_once) {
  int n = 40, steps = 0;
  float *a = floats(n), *b = floats(n);
  RUN(at_least_once, at_least_once(n, steps, a, b));
}
CHECK(overlapping) {
  int n = 50;
  double *from = doubles(n + 1), *to = from + 1;
  RUN(overlapping, overlapping(n, from, to));
  must_refuse();
}
CHECK(short_pitch) {
  int n = 9, pitch = 4;
  double *a = doubles(n * n);
  RUN(short_pitch, short_pitch(n, pitch, a));
  must_refuse();
}
#endif
