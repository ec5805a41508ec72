// The access forms of simulation codes, with their bytes from memory, write-allocates included.
// { dg-options O2 "-O2 -Pwarn=none -Pmachine=sandybridge -Psize=rows=4e6 -Psize=nx=4000 -Psize=ny=4000 -Psize=len=1000" }
// { dg-options O3 "-O3 -Pwarn=none -Pmachine=sandybridge -Psize=rows=4e6 -Psize=nx=4000 -Psize=ny=4000 -Psize=len=1000" }
// { dg-options told "-O2 -Pwarn=none -Pmachine=sandybridge -Psize=rows=4e6 -Psize=nx=4000 -Psize=ny=4000 -Psize=len=1000
//   -Psize=waxpby:same@w=y -Psize=branch@applications.c:57=0.001 -Psize=locality@column=random" }
// { dg-loops * "all(loop.status == 'modelled' for loop in loops)" }
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct field {
  int nx, ny;
  double *p;
};

void product(struct field *c, const struct field *a, const struct field *b) {
  for (int j = 0; j < c->ny; j++)
    // { dg-loop * "near(volumes[2], 32) and len(accesses) == 3 and 'indirect access' not in confidence_reasons" }
    for (int i = 0; i < c->nx; i++)
      c->p[j * c->nx + i] = a->p[j * a->nx + i] * b->p[j * b->nx + i];
}

void upwind(int rows, double *o, const double *v, const double *q) {
  // { dg-loop * "near(volumes[2], 32) and 'indirect access' not in confidence_reasons" }
  for (int j = 1; j < rows; j++)
    o[j] = v[j] * q[v[j] > 0 ? j - 1 : j];
}

void ghost_rows(int rows, int depth, double *d) {
  for (int i = 0; i < rows; i++)
    // { dg-loop * "near(volumes[2], 24) and size['depth'] == 2" }
    for (int k = 0; k < depth; k++)
      d[(long)(1 - k) * rows + i] = d[(long)(2 + k) * rows + i];
}

void both_products(int rows, int len, const double *a, const double *x, double *restrict y) {
  for (long j = 0; j < rows; j++) {
    double dot = 0;
    for (int i = 0; i < len; i++) // { dg-loop * "near(volumes[2], 8)" }
      dot += a[j * len + i] * x[i];
    for (int i = 0; i < len; i++) // { dg-loop * "volumes[2] < 0.01" }
      y[i] += dot * a[j * len + i];
  }
}

void waxpby(int rows, double *w, const double *x, double b, const double *y) {
  // { dg-loop O2,O3 "near(volumes[2], 32)" }
  // { dg-loop told "near(volumes[2], 24)" }
  for (int i = 0; i < rows; i++)
    w[i] = x[i] + b * y[i];
}

void clamp(int rows, double *a) {
  // { dg-loop O2,O3 "8 <= volumes[2] <= 16 and 'guessed branch' in confidence_reasons" }
  // { dg-loop told "8 <= volumes[2] < 8.1 and 'guessed branch' not in confidence_reasons" }
  for (int i = 0; i < rows; i++)
    if (a[i] < 1e-9)
      a[i] = 1e-9;
}

void scratch_row(int nx, int ny, double *restrict out, const double *in, double *restrict flux) {
  for (long j = 0; j < ny; j++) {
    for (int i = 0; i < nx; i++) // { dg-loop * "near(volumes[2], 8)" }
      flux[i] = in[j * nx + i] * in[j * nx + i];
    for (int i = 1; i < nx; i++) // { dg-loop * "near(volumes[2], 16)" }
      out[j * nx + i] = flux[i] - flux[i - 1];
  }
}

void banded(int rows, const int *column, const double *value, const double *x, double *y) {
  for (long row = 0; row < rows; row++) {
    double sum = 0;
    // A random index brings a whole line, and was measured 3 to 4 times slower.
    // { dg-loop O2,O3 "volumes[2] < 21 and range[1] > 4 * cycles_per_iteration" }
    // { dg-loop told "volumes[2] >= 12 + 64 and 'indirect access' not in confidence_reasons" }
    for (int k = 0; k < 27; k++)
      sum += value[27 * row + k] * x[column[27 * row + k]];
    y[row] = sum;
  }
}

void checked_roots(int rows, double *a) {
  for (int i = 0; i < rows; i++) {
    if (a[i] > 1e30) {
      fprintf(stderr, "cell %d has blown up\n", i);
      exit(1);
    }
    a[i] = sqrt(a[i]);
  }
}

// Neighbouring rows share their neighbours: 4 B of index each, and per row of 40 a pointer and a
// position of 24 B, another pointer, and a sum that is read and written.
void particles(int rows, double **x, int **near, double *sum) {
  for (int i = 0; i < rows; i++)
    // { dg-loop * "4 <= volumes[2] < 6 and size['x.pitch'] == 24" }
    // { dg-loop O2 "penalty['mispredicted-branches'] > 3" }
    for (int k = 0; k < 40; k++) {
      double *other = x[near[i][k]];
      double square = other[0] * other[0] + other[1] * other[1] + other[2] * other[2];
      if (square < 1)
        sum[i] += 1 / square;
    }
}

// The four corners of a cell are in one array of nodes, which is read once: 16 + 8 + 16 B.
void corners(int rows, const int *node, const double *x, double *restrict mean) {
  // { dg-loop * "near(volumes[2], 40)" }
  for (int i = 0; i < rows; i++)
    mean[i] = x[node[4 * i]] + x[node[4 * i + 1]] + x[node[4 * i + 2]] + x[node[4 * i + 3]];
}

void part(int all, int rows, int first, double *a) {
  int count = all ? first : rows;
  // { dg-loop * "size == {'all': 0, 'first': 1, 'rows': 4e6} and near(volumes[2], 16)" }
  for (int i = 0; i < count; i++)
    a[i] *= 2;
}

void triangle(int nx, int pitch, const double *a, double *x) {
  for (int i = 0; i < nx; i++)
    // { dg-loop * "size['pitch'] >= 3999" }
    for (int j = i + 1; j < nx; j++)
      x[i] -= a[i + j * pitch] * x[j];
}
