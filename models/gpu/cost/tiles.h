/* The first stage of the cost function for plans that keep data on the chip: ghost zones, shared
   memory and register queues. */
#ifndef PM_GPU_COST_TILES_H
#define PM_GPU_COST_TILES_H

#include "gpu/cost/cost.h"

/* Appends the work of each launch under PLAN to WORKS.  Returns why PLAN cannot run, or NULL. */
const char *pm_gpu_tiled_works(pm_arena *arena, pm_gpu_model *model, const pm_gpu_plan *plan,
                               pm_gpu_works *works);

#endif
