/* The parts of `perfmodel gpu`. */
#ifndef PM_TOOL_GPU_GPU_H
#define PM_TOOL_GPU_GPU_H

#include "tool/gpu/verdicts.h"
#include "tool/loops/select.h"

#include "gpu/offload/offload.h"
#include "gpu/offload/roles.h"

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
  const char *subject; /* the LOOP operand */
  const pm_offload_study *study;
  const pm_offload *offload;
  pm_offload_verdict verdict;
  /* The rest is set unless the verdict has a reason. */
  PM_ARRAY(pm_listed_plan) plans; /* the best first */
  pm_break_even break_even;
  pm_strings storage_reasons; /* by array of the first part */
  const char *depth_reason;
} pm_gpu_answer;

/* Sets the targets of QUESTION to the first copy in SELECTION, and the regions that it launches. */
void pm_gpu_targets(const pm_selection *selection, pm_offload_question *question);

/* Adds to REQUEST what the options of COMMAND fix.  Returns false after reporting a bad one. */
bool pm_read_plan_options(const pm_command *command, const pm_gpu_program *program,
                          pm_gpu_request *request);
/* Reads the plans in the file PATH; what one leaves open is as in BASE.  Reports a fault. */
bool pm_read_candidates(pm_arena *arena, const char *path, const pm_gpu_program *program,
                        const pm_gpu_plan *base, pm_gpu_plans *plans);

/* Writes the file that --emit names, and returns the exit status. */
int pm_emit_answer(const pm_command *command, const pm_gpu_answer *answer);

void pm_print_gpu_text(const pm_gpu_answer *answer);
void pm_print_gpu_json(const pm_gpu_answer *answer);

#endif
