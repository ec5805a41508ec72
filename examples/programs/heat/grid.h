#ifndef GRID_H
#define GRID_H

/* A plate of nx by ny cells, with one more on each side. */
struct grid {
  int nx, ny, pitch;
  double *now, *next, *conductivity;
};

/* Returns NULL if there is not enough memory. */
struct grid *grid_new(int nx, int ny);
void grid_free(struct grid *grid);

void advance(struct grid *grid);
double total_heat(const struct grid *grid);

#endif
