/* The geometry of a ghost zone: the cells that a block loads, computes and stores. */
#ifndef PM_GPU_COST_GHOST_H
#define PM_GPU_COST_GHOST_H

#include "gpu/cost/plan.h"

/* A box of cells.  START is relative to the first cell that the block stores. */
typedef struct pm_gpu_span {
  double start[PM_GPU_AXES], cells[PM_GPU_AXES];
} pm_gpu_span;

/* Returns the tile of PLAN: its block times its cells. */
pm_gpu_span pm_gpu_tile_span(const pm_gpu_plan *plan);

/* Returns the cells that a block stores; some extent is not positive if the halos leave none. */
pm_gpu_span pm_ghost_stored(const pm_gpu_program *program, const pm_gpu_plan *plan);
/* Returns the cells of each field that it loads. */
pm_gpu_span pm_ghost_loaded(const pm_gpu_program *program, const pm_gpu_plan *plan);
/* Returns the cells that it computes in STEP, counted from 0. */
pm_gpu_span pm_ghost_computed(const pm_gpu_program *program, const pm_gpu_plan *plan,
                              uint32_t step);

static inline double pm_gpu_span_cells(const pm_gpu_span *span) {
  return span->cells[0] * span->cells[1] * span->cells[2];
}

#endif
