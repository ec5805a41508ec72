#include "smooth.h"

/* Inlined into main by -flto, the loops would no longer know their size as `n`. */
__attribute__((noinline)) void smooth(long n, double *restrict to, const double *restrict from) {
  for (long j = 1; j < n - 1; j++)
    for (long i = 1; i < n - 1; i++) {
      const double *cell = &from[j * n + i];
      to[j * n + i] = (cell[-n] + cell[-1] + cell[1] + cell[n]) / 4;
    }
}
