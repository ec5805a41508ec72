// Each loop has one well-known obstacle to vectorisation, and is told of that one in its own words.
// { dg-options O2 "-O2 -Pwarn=none" }
// { dg-options O3 "-O3 -Pwarn=none" }
// { dg-options heard "-O2 -Pwarn=none -fopt-info-vec-missed=missed.txt" }
// { dg-options O1 "-O1 -Pwarn=none" }
// { dg-options Os "-Os -ftree-vectorize -Pwarn=none" }
// { dg-options O0 "-O0 -Pwarn=none" }
// { dg-require O2,heard "gcc>=12" }
// { dg-require * "x86-64" }
// { dg-loops * "not any(l.scalar and __import__('re').search(r'\b_\d|\w_\d+\b|D\.\d', l.scalar.text)
//   for l in loops)" }
#include <math.h>

struct list {
  struct list *next;
  double weight;
};
struct row {
  int n;
  int *v;
};
void report(double);

void plain(double *restrict a, const double *restrict b) {
  // { dg-loop O2,O3,heard "scalar is None" }
  // { dg-loop O1 "scalar.id == 'vectoriser-off' and scalar.gcc is None" }
  // { dg-loop Os "scalar.id == 'vectoriser-off' and 'for size' in scalar.text" }
  // { dg-loop O0 "scalar.id == 'vectoriser-off' and '-O0' in scalar.text" }
  for (int i = 0; i < 1024; i++)
    a[i] = 2 * b[i];
}

void remainder_left(int n, double *restrict a, const double *restrict b) {
  // From GCC 15 on, -O2 allows a remainder, if one vector pays for it.
  // { dg-loop O2 "scalar.id == 'cost-model'" }
  // { dg-loop heard "scalar.id == ('cost-model' if 'peeled' in scalar.gcc else 'unprofitable')" }
  // { dg-loop O3 "scalar is None" }
  for (int i = 0; i < n; i++)
    a[i] = 2 * b[i];
}

void overlap(double *a, const double *b) {
  // { dg-loop O2,heard "scalar.id == 'overlap' and 'a may overlap b' in scalar.text" }
  // { dg-loop heard "'alias' in scalar.gcc" }
  // { dg-loop O3 "scalar is None" }
  for (int i = 0; i < 1024; i++)
    a[i] = 2 * b[i];
}

void recurrence(int n, double *restrict a, const double *restrict b) {
  // { dg-loop O2,O3,heard "scalar.id == 'carried-dependence' and
  //   'a[i - 1] reads what a[i] wrote 1 iteration earlier' in scalar.text" }
  // { dg-loop O3,heard "'dependence' in scalar.gcc" }
  // { dg-loop O1 "scalar.id == 'vectoriser-off' and 'also, a[i - 1] reads' in scalar.text" }
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] * b[i];
}

void reads_ahead(int n, double *a) {
  // { dg-loop O1,O2 "scalar is None or 'a[i' not in scalar.text" }
  for (int i = 0; i < n; i++)
    a[i] = 2 * a[i + 1];
}

double horner(int n, const double *c, double x) {
  double r = 0;
  // { dg-loop O2,O3 "scalar.id == 'carried-variable' and 'r\' carries' in scalar.text" }
  for (int i = 0; i < n; i++)
    r = r * x + c[i];
  return r;
}

double largest(int n, const double *a) {
  double m = 0;
  // { dg-loop O2,O3 "scalar.id == 'reduction' and 'm is a floating-point maximum' in scalar.text" }
  for (int i = 0; i < n; i++)
    m = a[i] > m ? a[i] : m;
  return m;
}

void root(int n, double *restrict a, const double *restrict b) {
  // { dg-loop O2,O3 "scalar.id == 'errno' and f'sqrt at line {line + 1}' in scalar.text and scalar.gcc" }
  for (int i = 0; i < n; i++)
    a[i] = sqrt(b[i]);
}

void calls(int n, double *a) {
  // { dg-loop O2,O3 "scalar.id == 'call' and f'it calls report at line {line + 1}' in scalar.text
  //   and 'clobbers memory' in scalar.gcc" }
  for (int i = 0; i < n; i++)
    report(a[i]);
}

int search(int n, const double *a) {
  // { dg-loop O2,O3 "scalar.id == 'early-exit' and 'a test of a[i]' in scalar.text" }
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      return i;
  return -1;
}

void conditional(int n, double *restrict a, const double *restrict b) {
  // { dg-loop O2,O3 "scalar.id == 'control-flow' and 'writes a[i]' in scalar.text
  //   and 'condition on b[i]' in scalar.text" }
  for (int i = 0; i < n; i++)
    if (b[i] > 0)
      a[i] = b[i];
}

double walk(struct list *p) {
  double s = 0;
  // { dg-loop O2,O3 "scalar.id == 'unknown-trips' and 'depends on p' in scalar.text" }
  for (; p; p = p->next)
    s += p->weight;
  return s;
}

void histogram(int n, double *restrict h, const int *restrict bin) {
  // { dg-loop O2,O3 "scalar.id in ('carried-dependence', 'gather') and 'update the same h[' in scalar.text" }
  for (int i = 0; i < n; i++)
    h[bin[i]] += 1;
}

void indexed(int n, double *y, const double *x, const int *column) {
  // { dg-loop O2,O3 "scalar.id in ('overlap', 'gather') and 'gathered through column[i]' in scalar.text" }
  for (int i = 0; i < n; i++)
    y[i] = x[column[i]];
}

void bound_in_memory(struct row *r) {
  // { dg-loop O2,O3 "scalar.id == 'overlap' and 'r.v' in scalar.text" }
  // { dg-loop O3 "'may change r.n' in scalar.text" }
  for (int i = 0; i < r->n; i++)
    r->v[i] += 1;
}

void divides(int n, int *restrict a, const int *restrict b) {
  // { dg-loop O2,O3 "scalar.id == 'operation' and 'divi' in scalar.text" }
  for (int i = 0; i < n; i++)
    a[i] /= b[i];
}

void wide(int n, long double *a) {
  // { dg-loop O3 "scalar.id == 'operation' and 'a[i]' in scalar.text" }
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

static inline void shift(int n, double *a, int by) {
  for (int i = 8; i < n; i++)
    a[i] = 3 * a[i - by];
}

// Two copies of one loop, of which only the second has a dependence within a vector.
// { dg-loops O3 "sorted(bool(l.scalar) for l in loops if l.function == 'shift') == [False, True]
//   and any('dependence' in l.scalar.gcc for l in loops if l.function == 'shift' and l.scalar)" }
void twice(int n, double *a, double *b) {
  shift(n, a, 0);
  shift(n, b, 1);
}

void promised(int n, double *a, const double *b) {
#pragma GCC ivdep
  // { dg-loop O2 "scalar.id == 'cost-model' and 'overlap' not in scalar.text" }
  for (int i = 0; i < n; i++)
    a[i] = 2 * b[i];
}
