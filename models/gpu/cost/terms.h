/* The time of one launch, from its work and its traffic. */
#ifndef PM_GPU_COST_TERMS_H
#define PM_GPU_COST_TERMS_H

#include "gpu/cost/misses.h"

/* Returns the cost of one LAUNCH, but for its occupancy and registers.  Each thread keeps SPILLED
   of its registers in memory. */
pm_gpu_kernel_cost pm_gpu_time_launch(const pm_gpu_launch *launch, double spilled);

/* Returns the wait for a load that misses L1 and then L2 with these chances. */
double pm_gpu_load_cycles(const pm_gpu *gpu, double l1_miss, double l2_miss);

#endif
