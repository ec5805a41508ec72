/* A program around kernels.c, whose recorded runs are a seed for the fuzzer of sizes files. */
#include "kernels.c" /* NOLINT(bugprone-suspicious-include) */

#include <stdlib.h>

static void (*volatile limit)(long, long, long, double *, const double *) = clip;

int main(int argc, char **argv) {
  int side = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1, rows = side * side;
  size_t count = (size_t)rows + 1;
  int *start = calloc(count, sizeof *start), *column = calloc(4 * count, sizeof *column);
  double *x = calloc(2 * count, sizeof *x), *y = x + count;
  for (int row = 0; row < rows; row++) {
    start[row + 1] = start[row] + row % 5 % 4;
    column[start[row]] = row * 97 % rows;
    x[row] = row * 31 % 17;
  }
  for (x[rows] = side; x[rows] > 0; x[rows]--) {
    gather(rows, start, column, x, y);
    limit(rows, 1, 0, x, y);
  }
  free(start);
  free(column);
  free(x);
}
