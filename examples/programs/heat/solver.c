#include "grid.h"

/* No heat crosses the edges. */
static void insulate(struct grid *grid) {
  double *t = grid->now;
  int pitch = grid->pitch;
  for (int i = 1; i <= grid->nx; i++) {
    t[i] = t[pitch + i];
    t[(grid->ny + 1) * pitch + i] = t[grid->ny * pitch + i];
  }
  for (int j = 1; j <= grid->ny; j++) {
    t[j * pitch] = t[j * pitch + 1];
    t[j * pitch + grid->nx + 1] = t[j * pitch + grid->nx];
  }
}

static void diffuse(struct grid *grid) {
  const double *t = grid->now, *k = grid->conductivity;
  int pitch = grid->pitch;
  for (int j = 1; j <= grid->ny; j++)
    for (int i = 1; i <= grid->nx; i++) {
      int at = j * pitch + i;
      double around = t[at - 1] + t[at + 1] + t[at - pitch] + t[at + pitch];
      grid->next[at] = t[at] + k[at] * (around - 4 * t[at]);
    }
}

void advance(struct grid *grid) {
  insulate(grid);
  diffuse(grid);
  double *old = grid->now;
  grid->now = grid->next;
  grid->next = old;
}

double total_heat(const struct grid *grid) {
  double sum = 0;
  for (int j = 1; j <= grid->ny; j++)
    for (int i = 1; i <= grid->nx; i++)
      sum += grid->now[j * grid->pitch + i];
  return sum;
}
