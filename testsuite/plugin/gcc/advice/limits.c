// What bounds a loop.  On Sandy Bridge an addition takes 3 cycles and a multiplication 5, and a
// division of doubles keeps the divider for over 10.
// { dg-options small "-O2 -fno-tree-vectorize -Pmachine=sandybridge -Psize=n=1000 -Pwarn=none" }
// { dg-options large "-O3 -mavx -Pmachine=sandybridge -Psize=n=100000000 -Pwarn=none" }
// { dg-options team "-O3 -mavx -fopenmp -Pmachine=sandybridge -Pcores=8 -Psize=n=100000000 -Pwarn=none" }
// { dg-options unsized "-O3 -mavx -Pmachine=sandybridge -Pwarn=none" }
// { dg-options off "-O2 -Pmachine=sandybridge -Psize=n=1000 -Pno-advice=all -Pwarn=none" }
// { dg-require * "x86-64" }
// { dg-loops * "all(l.advice or l.limit or l.advice_untried for l in loops if l.innermost)" }
struct list {
  struct list *next;
};
void report(double);

void triad(long n, double *restrict a, const double *restrict b, const double *restrict c) {
#pragma omp parallel for
  // Three streams and the write-allocate.
  // { dg-loop large,unsized "limit.id == 'memory-bandwidth' and limit.share > 0.8 and
  //   'one core' in limit.text and 'with 32 B' in limit.text and advice_untried is None" }
  // { dg-loop unsized "limit.text.startswith('at the assumed sizes')" }
  // { dg-loop team "limit.id == 'memory-bandwidth' and limit.share > 0.9 and '8 cores' in limit.text" }
  // { dg-loop off "'no-advice' in advice_untried" }
  for (long i = 0; i < n; i++)
    a[i] = b[i] + 3 * c[i];
}

double horner(long n, const double *c, double x) {
  double r = 0;
  // { dg-loop small "limit.id == 'chain' and limit.share > 0.95 and
  //   'a chain of 8 cycles an iteration through r' in limit.text" }
  for (long i = 0; i < n; i++)
    r = r * x + c[i];
  return r;
}

void divides(long n, double *a) {
  // { dg-loop small "limit.id == 'divider' and limit.share > 0.95 and 'scalar code' in limit.text" }
  // { dg-loop large "limit.id == 'divider' and 'scalar' not in limit.text" }
  for (long i = 0; i < n; i++)
    a[i] = 1 / a[i];
}

void unpredictable(long n, const int *restrict key, int *restrict a, int *restrict b) {
  // { dg-options random "-O2 -Pmachine=sandybridge -Psize=n=1000 -Psize=pattern@limits.c:50=random
  //   -Psize=branch@limits.c:50=0.5 -Pwarn=none" }
  // { dg-loop random "limit.share < 0.5 and 'far from any hardware bound' in limit.text and
  //   'mispredicted branches' in limit.text and 'a guess' not in limit.text" }
  for (long i = 0; i < n; i++)
    if (key[i] & 1)
      a[i] = 1;
}

void calls(long n, double *a) {
  // { dg-loop small "limit is None and 'it calls report' in advice_untried" }
  for (long i = 0; i < n; i++)
    report(a[i]);
}

void gather(long n, double *restrict y, const double *restrict x, const int *restrict column) {
  // { dg-loop small "'locality@x=' in advice_untried" }
  // { dg-options local "-O2 -Pmachine=sandybridge -Psize=n=1000 -Psize=locality@x=local -Pwarn=none" }
  // { dg-loop local "advice_untried is None" }
  for (long i = 0; i < n; i++)
    y[i] = x[column[i]];
}

long length(struct list *p) {
  long count = 0;
  // { dg-loop small "f'trips@limits.c:{line}=' in advice_untried and 'through p' in limit.text" }
  for (; p; p = p->next)
    count++;
  return count;
}

void around(long n, double *restrict a, const double *restrict b, double *restrict c) {
  // Four divisions outweigh the inner loop.
  // { dg-loop small "scalar.id == 'inner-loop' and f'line {line + 1}' in scalar.text and
  //   limit.id == 'divider' and 'between its inner loops' in limit.text" }
  for (long i = 0; i < n; i++) {
    for (int k = 0; k < 8; k++)
      c[k] = c[k] * 3 + b[k];
    a[i] = 1 / a[i] + 3 / (a[i] + 1) + 5 / (a[i] + 2) + 7 / (a[i] + 3);
  }
}

void unknown_branch(long n, const int *restrict key, int *restrict a) {
  // { dg-loop small "'how its branches go is a guess' in limit.text" }
  for (long i = 0; i < n; i++)
    if (key[i] & 1)
      a[i] = 1;
}
