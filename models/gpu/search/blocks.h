/* The choice of block and cells. */
#ifndef PM_GPU_SEARCH_BLOCKS_H
#define PM_GPU_SEARCH_BLOCKS_H

#include "gpu/cost/cost.h"

typedef PM_ARRAY(pm_gpu_plan) pm_gpu_plans;

typedef struct pm_gpu_ranked {
  pm_gpu_plan plan;
  double seconds; /* by the cost function */
  double score; /* what the ranking goes by: SECONDS, times the learned correction if one is used */
  uint32_t index;    /* among the plans that were ranked */
  uint32_t buffered; /* arrays that are not global */
} pm_gpu_ranked;

typedef PM_ARRAY(pm_gpu_ranked) pm_gpu_ranking;

enum pm_gpu_freedom {
  PM_GPU_VARY_BLOCK = 1,
  PM_GPU_VARY_CELLS = 2,
  PM_GPU_VARY_WIDELY = 4, /* hundreds of plans, for the tool; else a dozen or two */
};

/* Returns copies of BASE with the blocks and cells worth trying.  FREEDOM has pm_gpu_freedom bits.
 */
pm_gpu_plans pm_gpu_block_candidates(pm_arena *arena, const pm_gpu_model *model,
                                     const pm_gpu_plan *base, uint32_t freedom);

/* Returns those of PLANS that can run, the best first; of equals, that with fewer buffered arrays,
   then the earlier.  CORRECTION is a learned correction, or NULL for the analytic order. */
struct pm_gpu_correction;
pm_gpu_ranking pm_gpu_rank(pm_arena *arena, const pm_gpu_model *model, const pm_gpu_plans *plans,
                           const struct pm_gpu_correction *correction);

#endif
