/* The four stencils of examples/, under the chosen plan and some given ones; see ../check.h. */
// plans pathfinder: -D columns=100000 -D rows=100 | --block 32 --depth 5 --ghost fixed | --block 32 --cells 2 --depth 1 --storage best=shared
#include "../../../../../examples/stencils/pathfinder.c"
// plans hotspot: -D n=4096 -D steps=100 | --block 8x4 --cells 2x2 --depth 3 --ghost shrinking --storage power=shared
#include "../../../../../examples/stencils/hotspot.c"
// plans poisson: -D n=4096 -D steps=100 | --block 16x4 --cells 1x4 --depth 4 --ghost fixed --storage source=registers
#include "../../../../../examples/stencils/poisson.c"
// plans cell: -D n=256 -D generations=100 | --block 8x4x1 --cells 1x1x5 --depth 1 --storage cells=shared-registers | --block 4x4x2 --depth 2 --ghost shrinking
#include "../../../../../examples/stencils/cell.c"

#ifdef CHECKING
CHECK(pathfinder) {
  int rows = 13, columns = 150, *wall = ints(rows * columns), *best = ints(columns), *next = ints(columns);
  int *final_best, *final_next;
  RUN(pathfinder, final_best = pathfinder(rows, columns, wall, best, next));
  keep(final_best == best);
}
CHECK(hotspot) {
  int n = 37, steps = 7;
  float rate = 0.1F, rx = 0.3F, ry = 0.2F, rz = 0.01F;
  float *power = floats(n * n), *heat = floats(n * n), *next = floats(n * n), *final_heat, *final_next;
  RUN(hotspot, final_heat = hotspot(n, steps, rate, rx, ry, rz, power, heat, next));
  keep(final_heat == heat);
}
CHECK(poisson) {
  int n = 37, steps = 9;
  float h2 = 0.1F;
  void *source = floats(n * n), *u = floats(n * n), *next = floats(n * n);
  RUN(poisson, poisson(n, steps, h2, source, u, next));
}
CHECK(cell) {
  int n = 11, generations = 3, *cells = ints(n * n * n), *next = ints(n * n * n), *final_cells, *final_next;
  for (int i = 0; i < n * n * n; i++)
    cells[i] = cells[i] < 2, next[i] = next[i] < 2;
  RUN(cell, cell(n, generations, (void *)cells, (void *)next));
}
#endif
