/* The time of one launch, from its work and its traffic. */
#ifndef PM_GPU_COST_TERMS_H
#define PM_GPU_COST_TERMS_H

#include "gpu/cost/misses.h"

/* Sets the seconds, terms, bound and instructions of COST for one launch, given its traffic.  Each
   thread keeps SPILLED of its registers in memory. */
void pm_gpu_time_launch(const pm_gpu_launch *launch, double spilled, pm_gpu_kernel_cost *cost);

/* Returns the wait for a load that misses L1 and then L2 with these chances. */
double pm_gpu_load_cycles(const pm_gpu *gpu, double l1_miss, double l2_miss);

#endif
