/* The Monte Carlo simulation of the caches. */
#ifndef PM_GPU_COST_SAMPLING_H
#define PM_GPU_COST_SAMPLING_H

#include "gpu/cost/misses.h"

/* Of one load.  A mean is NaN if the trials did not reach it. */
typedef struct pm_gpu_sample {
  pm_gpu_estimate l1_miss, l2_miss, latency_cycles;
} pm_gpu_sample;

/* Replaces the traffic in the streams of LAUNCH by simulated figures, with the SHARE of the work
   that one plan may take.  Returns a sample for each access, or NULL if that is too little. */
const pm_gpu_sample *pm_gpu_sample_launch(pm_arena *arena, pm_gpu_launch *launch, double share);

#endif
