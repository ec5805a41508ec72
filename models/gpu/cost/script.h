/* The global accesses of one thread, in order, for the cache simulation. */
#ifndef PM_GPU_COST_SCRIPT_H
#define PM_GPU_COST_SCRIPT_H

#include "gpu/cost/state.h"

/* One instruction as the first thread of the first block runs it. */
typedef struct pm_gpu_instruction {
  uint32_t access;
  uint32_t cell[PM_GPU_AXES]; /* within the access's box */
  uint64_t offset_bytes; /* by the serial loops, from where that cell's first iteration points */
} pm_gpu_instruction;

typedef struct pm_gpu_script {
  PM_ARRAY(pm_gpu_instruction) steps;
  bool cut; /* the thread goes on beyond the last step */
} pm_gpu_script;

/* Returns the first MOST steps of a thread of WORK. */
pm_gpu_script pm_gpu_write_script(pm_arena *arena, const pm_gpu_model *model,
                                  const pm_gpu_work *work, uint32_t most);

/* Returns the cells between neighbouring threads of ACCESS along AXIS. */
uint32_t pm_gpu_thread_spacing(const pm_gpu_model *model, const pm_gpu_access *access,
                               uint32_t axis);

#endif
