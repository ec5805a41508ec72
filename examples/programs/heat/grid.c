#include "grid.h"

#include <math.h>
#include <stdlib.h>

/* A hot spot, on a plate that conducts better towards its upper edge. */
static void fill(struct grid *grid) {
  for (int j = 0; j < grid->ny + 2; j++)
    for (int i = 0; i < grid->nx + 2; i++) {
      double x = (double)i / grid->nx - 0.5, y = (double)j / grid->ny - 0.5;
      grid->now[j * grid->pitch + i] = 20 + 80 * exp(-30 * (x * x + y * y));
      grid->conductivity[j * grid->pitch + i] = 0.15 + 0.1 * y;
    }
}

struct grid *grid_new(int nx, int ny) {
  struct grid *grid = malloc(sizeof *grid);
  if (!grid)
    return NULL;
  size_t cells = (size_t)(nx + 2) * (ny + 2);
  grid->nx = nx;
  grid->ny = ny;
  grid->pitch = nx + 2;
  grid->now = calloc(cells, sizeof(double));
  grid->next = calloc(cells, sizeof(double));
  grid->conductivity = calloc(cells, sizeof(double));
  if (!grid->now || !grid->next || !grid->conductivity) {
    grid_free(grid);
    return NULL;
  }
  fill(grid);
  return grid;
}

void grid_free(struct grid *grid) {
  free(grid->now);
  free(grid->next);
  free(grid->conductivity);
  free(grid);
}
