/* Sorts measured times into the contests that the correction is learned from. */
#ifndef PM_GPU_SEARCH_CONTESTS_H
#define PM_GPU_SEARCH_CONTESTS_H

#include "base/map.h"
#include "gpu/search/learning.h"

typedef struct pm_gpu_timing {
  uint64_t contest;   /* equal for timings that differ in the block alone */
  const char *kernel; /* contests with one name are held out together */
  pm_gpu_plan plan;
  double seconds;
} pm_gpu_timing;

/* Set `arena`, and zero the rest. */
typedef struct pm_gpu_timings {
  pm_arena *arena;
  pm_gpu_contests contests;
  pm_strings kernels; /* by the number that contests have */
  pm_map places;      /* a timing's contest -> 1 + its position */
} pm_gpu_timings;

/* Adds TIMING, of the program of MODEL.  Returns why its plan cannot run, or NULL. */
const char *pm_gpu_add_timing(pm_gpu_timings *all, const pm_gpu_model *model,
                              const pm_gpu_timing *timing);

/* Drops the contests that leave no choice, and the kernels that then have none. */
void pm_gpu_close_timings(pm_gpu_timings *all);

#endif
