/* Ghost zones, after Meng and Skadron (ICS 2009).

   A launch makes h time steps without a global barrier, because each block also computes the cells
   of its neighbours that it will need.  With a tile of T cells along an axis, and a halo of H cells
   a step, both sides together:

                  loads      computes in step s = 1..h    stores
     shrinking    T + h H    T + (h - s) H                T
     fixed        T + H      T                            T - (h - 1) H

   Loads, stores and launches for each step fall with h, and redundant work rises.  The block of
   edge B in Meng and Skadron's equations is the fixed region with T = B - H.

   Example: a 5-point star, a tile of 32x32 and h = 4.  Shrinking loads 40x40 cells and computes
   38^2 + 36^2 + 34^2 + 32^2, 1.20 for each one needed.  Fixed loads 34x34, stores 26x26, and
   computes 1.51 for each. */
#include "gpu/cost/ghost.h"

pm_gpu_span pm_gpu_tile_span(const pm_gpu_plan *plan) {
  pm_gpu_span span = {0};
  for (int axis = 0; axis < PM_GPU_AXES; axis++)
    span.cells[axis] = (double)plan->block[axis] * plan->cells[axis];
  return span;
}

/* Returns the stored cells with HALOS halos around them. */
static pm_gpu_span around(const pm_gpu_program *program, const pm_gpu_plan *plan, double halos) {
  pm_gpu_span span = pm_gpu_tile_span(plan);
  double within_tile = plan->ghost == PM_GPU_FIXED ? plan->depth - 1.0 : 0;
  for (int axis = 0; axis < PM_GPU_AXES; axis++) {
    const uint32_t *halo = program->halo[axis];
    span.start[axis] = -halos * halo[0];
    span.cells[axis] += (halos - within_tile) * ((double)halo[0] + halo[1]);
  }
  return span;
}

pm_gpu_span pm_ghost_stored(const pm_gpu_program *program, const pm_gpu_plan *plan) {
  return around(program, plan, 0);
}

pm_gpu_span pm_ghost_loaded(const pm_gpu_program *program, const pm_gpu_plan *plan) {
  return around(program, plan, plan->depth);
}

pm_gpu_span pm_ghost_computed(const pm_gpu_program *program, const pm_gpu_plan *plan,
                              uint32_t step) {
  return around(program, plan, plan->depth - 1.0 - (plan->ghost == PM_GPU_FIXED ? 0 : step));
}
