/* What one warp-wide load or store costs. */
#ifndef PM_GPU_COST_REQUESTS_H
#define PM_GPU_COST_REQUESTS_H

#include "gpu/cost/state.h"

/* Means over the warps and the alignments that occur. */
typedef struct pm_gpu_request_cost {
  double sectors, ideal_sectors;
  double cycles; /* of L1 or shared memory */
} pm_gpu_request_cost;

pm_gpu_request_cost pm_gpu_cost_request(const pm_gpu_model *model, const pm_gpu_work *work,
                                        const pm_gpu_access *access);

/* Sets PLACE to the position of THREAD in BLOCK. */
static inline void pm_gpu_thread_place(const uint32_t block[PM_GPU_AXES], uint32_t thread,
                                       uint32_t place[PM_GPU_AXES]) {
  place[0] = thread % block[0];
  place[1] = thread / block[0] % block[1];
  place[2] = thread / block[0] / block[1];
}

/* Returns the bytes within which the irregular REFERENCE falls. */
double pm_gpu_irregular_bytes(const pm_gpu_model *model, uint32_t kernel,
                              const pm_gpu_reference *reference);

#endif
