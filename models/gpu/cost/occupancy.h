/* How many blocks of a kernel one multiprocessor (SM) holds at a time. */
#ifndef PM_GPU_COST_OCCUPANCY_H
#define PM_GPU_COST_OCCUPANCY_H

#include "machine/gpu.h"

typedef enum pm_occupancy_limit {
  PM_LIMIT_THREADS,
  PM_LIMIT_BLOCKS,
  PM_LIMIT_REGISTERS,
  PM_LIMIT_SHARED,
  PM_LIMITS
} pm_occupancy_limit;

/* "threads", "blocks", "registers" and "shared memory". */
extern const char *const pm_occupancy_limit_names[PM_LIMITS];

typedef struct pm_occupancy {
  double blocks; /* on one SM; 0 if the kernel cannot be launched */
  double warps;
  double share;             /* of the warps that an SM can hold */
  double shared_bytes;      /* that these blocks take in all */
  pm_occupancy_limit limit; /* the first of those that allow no further block */
} pm_occupancy;

/* For blocks of THREADS threads with REGISTERS each, which ask for SHARED_BYTES a block. */
pm_occupancy pm_gpu_occupancy(const pm_gpu *gpu, double threads, double registers,
                              double shared_bytes);

/* Returns the largest block that keeps most threads resident, as the CUDA toolkit suggests it; 0 if
   no block can be launched. */
double pm_gpu_fullest_block(const pm_gpu *gpu, double registers, double shared_bytes);

#endif
