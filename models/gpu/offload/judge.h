/* Offload verdicts beside the predictions for the CPU. */
#ifndef PM_GPU_OFFLOAD_JUDGE_H
#define PM_GPU_OFFLOAD_JUDGE_H

#include "workload/studies.h"
#include "result/prediction.h"
#include "machine/gpu.h"
#include "gpu/offload/rewrite.h"

/* What the verdicts on the nests of one function rest on. */
typedef struct pm_judge {
  const pm_function *function;
  const pm_machine *cpu;
  const pm_gpu *gpu;
  const pm_inputs *inputs;
  pm_outlined_list outlined; /* with the function itself; a loop that launches others gets none */
  pm_studies *studies;       /* of the function, or NULL */
} pm_judge;

/* Returns the quick verdict on the whole of NEST, which lives in ARENA. */
pm_offload_verdict pm_judge_nest(pm_arena *arena, const pm_judge *judge, const pm_nest *nest);

/* Gives the outermost loop of each nest its verdict.  PREDICTIONS are from pm_predict. */
void pm_add_verdicts(pm_arena *arena, const pm_judge *judge, pm_predictions *predictions);

#endif
