/* Heat spreads through a plate.  Its size reaches the loops through a struct on the heap. */
#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s N STEPS\n", argv[0]);
    return 2;
  }
  int n = (int)strtol(argv[1], NULL, 10);
  int steps = (int)strtol(argv[2], NULL, 10);
  struct grid *grid = n >= 1 && n <= 30000 ? grid_new(2 * n, n) : NULL;
  if (!grid) {
    fprintf(stderr, "there is no room for a plate of that size\n");
    return 1;
  }
  for (int step = 0; step < steps; step++) {
    advance(grid);
    if (step % 10 == 0)
      printf("step %d: %.9g\n", step, total_heat(grid));
  }
  grid_free(grid);
  return 0;
}
