#include "codegen/cuda/emit.h"

#include "codegen/cuda/cuda.h"

const char *pm_emit_answer(const pm_gpu_answer *answer, pm_demangler *demangle, pm_error *error) {
  const pm_offload_study *study = answer->study;
  const pm_offload *offload = answer->offload;
  const pm_offload_target *first = study->question.targets.at;
  if (answer->verdict.reason) {
    pm_error_set(error, "%s", answer->verdict.reason);
  } else if (study->assumes_bounds) {
    pm_error_set(error, "the time loop assigns a whole allocatable array, whose bounds are not "
                        "known; assign a section");
  } else if (study->drops_results) {
    pm_error_set(error, "a directive keeps a result from the loop around it; "
                        "compile without -fopenmp and -fopenacc");
  } else {
    const pm_offload_part *rest = &offload->parts[1];
    const char *function = first->loop.nest->loops.at[first->loop.loop].place.function;
    pm_equalities *equalities = PM_NEW(answer->arena, pm_equalities, study->region.nests.count);
    for (uint32_t i = 0; i < study->region.nests.count; i++)
      equalities[i] = study->nests[i].equalities;
    pm_cuda_request request = {
        .region = &study->region,
        .style = study->question.style,
        .stencil = offload->parts[0].stencil_nest,
        .main = {&offload->parts[0].program, &answer->plans.at[0].plan},
        .rest = {&rest->program,
                 rest->choice.ranking.count ? &rest->choice.ranking.at[0].plan : NULL},
        .equalities = equalities,
        .gpu = study->question.gpu->name,
        .function = function ? demangle(answer->arena, function, false) : "loop"};
    return pm_emit_cuda(answer->arena, &request, error);
  }
  return NULL;
}
