/* Smooths a grid; the program that each build system in this folder builds. */
#include "smooth.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long n = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
  double *grids = n >= 3 && n <= 50000 ? calloc(2 * n * n, sizeof *grids) : NULL;
  if (!grids) {
    fprintf(stderr, "usage: %s [N], with N from 3 up to what memory holds\n", argv[0]);
    return 2;
  }
  grids[1] = 1;
  smooth(n, grids + n * n, grids);
  printf("%g\n", grids[n * n + n + 1]);
  free(grids);
  return 0;
}
