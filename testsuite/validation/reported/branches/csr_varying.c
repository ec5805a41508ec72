/* Banded CSR product, rows of 1 + rnd() % 7 entries.
     flags: -O2
     case: -D rows=100000 -D trips@{INNER}=4 */
#include "../case.h"

KERNEL void k(double *restrict y, const int *start, const int *col, const double *val,
              const double *x, long rows) {
  for (long r = 0; r < rows; r++) { // HOT
    double s = 0;
    for (int e = start[r]; e < start[r + 1]; e++) // INNER
      s += val[e] * x[col[e]];
    y[r] = s;
  }
}

int main(void) {
  long rows = 100000;
  int *start = calloc(rows + 1, 4), *col = malloc(rows * 28);
  double *val = reals(rows * 7), *x = reals(rows + 8), *y = reals(rows);
  for (long r = 0; r < rows; r++) {
    int len = 1 + rnd() % 7;
    start[r + 1] = start[r] + len;
    for (int e = 0; e < len; e++)
      col[start[r] + e] = r + e;
  }
  TIME(rows, k(y, start, col, val, x, rows));
}
