/* All that can be said about offloading some loops: the verdict, the plans, and the reasons. */
#ifndef PM_GPU_OFFLOAD_ANSWER_H
#define PM_GPU_OFFLOAD_ANSWER_H

#include "gpu/offload/offload.h"

/* A plan that was searched or given, with its analytic cost. */
typedef struct pm_listed_plan {
  pm_gpu_plan plan;
  int index;      /* among the candidates of the user; else -1 */
  double seconds; /* of all kernels; infinite if it cannot run */
  uint32_t bound, registers;
  double occupancy, shared_bytes;
  pm_gpu_traffic traffic;
  const char *problem;
} pm_listed_plan;

typedef struct pm_gpu_answer {
  pm_arena *arena;
  const pm_offload_scheme *scheme;
  const pm_offload *offload;
  pm_offload_verdict verdict;
  /* The rest is set unless the verdict has a reason. */
  PM_ARRAY(pm_listed_plan) plans; /* the best first */
  pm_break_even break_even;
  pm_strings storage_reasons; /* by array of the first part */
  const char *depth_reason;
} pm_gpu_answer;

/* Plans OFFLOAD as far as CONSTRAINTS leave it open, or chooses among the CANDIDATES if there are
   any. A QUICK answer has no cache simulation, and no size that breaks even. */
pm_gpu_answer pm_answer_offload(pm_arena *arena, pm_offload *offload,
                                pm_gpu_constraints constraints, const pm_gpu_plans *candidates,
                                bool quick);

/* Returns how many operations of a TYPE and KIND a cell of KERNEL takes, inner loops included. */
double pm_operations_per_cell(const pm_gpu_kernel *kernel, int type, int kind);

#endif
