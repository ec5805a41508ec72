/* The choice of a storage strategy for each array, at a given block, cells and depth. */
#ifndef PM_GPU_SEARCH_BUFFERING_H
#define PM_GPU_SEARCH_BUFFERING_H

#include "gpu/cost/cost.h"

/* What a plan takes: its time, and what its hungriest launch keeps on the chip. */
typedef struct pm_gpu_outlay {
  const char *problem;
  double seconds;
  double shared_bytes, registers; /* of a block, and of a thread */
  double share; /* of an SM's shared memory plus that of its registers, for one block */
} pm_gpu_outlay;

/* One evaluation of the cost function.  Only a problem stays in ARENA, which may be NULL. */
pm_gpu_outlay pm_gpu_outlay_of(pm_arena *arena, const pm_gpu_model *model, const pm_gpu_plan *plan);

/* Returns for each array why no strategy can change the work of PLAN, or NULL if one can. */
pm_strings pm_gpu_storage_obstacles(pm_arena *arena, const pm_gpu_model *model,
                                    const pm_gpu_plan *plan);

typedef struct pm_gpu_buffering {
  pm_gpu_plan plan;
  double seconds;
  uint32_t evaluations; /* besides that of the start; at most 2 N (N + 1) for N open arrays */
} pm_gpu_buffering;

/* Returns PLAN with the best storage found.  The arrays that FIXED marks keep theirs; it may be
   NULL.  With fewer than 2 N (N + 1) for MOST_EVALUATIONS, the search is less thorough. */
pm_gpu_buffering pm_gpu_choose_storage(pm_arena *arena, const pm_gpu_model *model,
                                       const pm_gpu_plan *plan, const bool *fixed,
                                       double most_evaluations);

/* Returns a copy of the storage of PLAN that can be changed. */
uint8_t *pm_gpu_copy_storage(pm_arena *arena, const pm_gpu_program *program,
                             const pm_gpu_plan *plan);

#endif
