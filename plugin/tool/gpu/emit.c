/* perfmodel gpu --emit. */
#include "tool/gpu/gpu.h"

#include "tool/output/output.h"
#include "tool/binary/symbols.h"

#include "codegen/cuda/cuda.h"

int pm_emit_answer(const pm_command *command, const pm_gpu_answer *answer) {
  const pm_offload_study *study = answer->study;
  const pm_offload *offload = answer->offload;
  const pm_offload_target *first = study->question.targets.at;
  pm_error error;
  const char *text = NULL;
  if (answer->verdict.reason) {
    pm_error_set(&error, "%s", answer->verdict.reason);
  } else if (study->assumes_bounds) {
    pm_error_set(&error, "the time loop assigns a whole allocatable array, whose bounds are not "
                         "known; assign a section");
  } else if (study->drops_results) {
    pm_error_set(&error, "a directive keeps a result from the loop around it; "
                         "compile without -fopenmp and -fopenacc");
  } else {
    const pm_offload_part *rest = &offload->parts[1];
    const char *function = first->loop.nest->loops.at[first->loop.loop].place.function;
    pm_equalities *equalities = PM_NEW(command->arena, pm_equalities, study->region.nests.count);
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
        .function = function ? pm_demangle(command->arena, function, false) : "loop"};
    text = pm_emit_cuda(command->arena, &request, &error);
  }
  if (!text) {
    pm_report("cannot write CUDA: %s", error.message);
    return PM_EXIT_NOTHING_FOUND;
  }
  pm_command writer = *command;
  writer.output = pm_option_value(command, "emit");
  return pm_write_output(&writer, text) ? PM_EXIT_DONE : PM_EXIT_BAD_INPUT;
}
