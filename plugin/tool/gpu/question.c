/* Turns the loops that a LOOP operand names into a question about offloading. */
#include "tool/gpu/gpu.h"

#include "program/program.h"

static int compare_lines(const void *left, const void *right) {
  const pm_loop_origin *a = &((const pm_offload_target *)left)->loop;
  const pm_loop_origin *b = &((const pm_offload_target *)right)->loop;
  return PM_ORDER(a->nest->loops.at[a->loop].place.line, b->nest->loops.at[b->loop].place.line);
}

static bool asked_p(const pm_selection *selection, const pm_nest *nest) {
  PM_EACH(chosen, selection->loops)
    if (!chosen->copy && chosen->row->nest == nest)
      return true;
  return false;
}

static void add_targets(const pm_selection *selection, pm_offload_question *question) {
  const pm_binaries *binaries = &selection->binaries;
  bool regions = false;
  PM_EACH(chosen, selection->loops) {
    const pm_row *row = chosen->row;
    if (chosen->copy || !chosen->top)
      continue;
    pm_offload_target target = pm_whole_target(
        binaries->arena, &binaries->functions, row->stored, &question->outlined,
        (pm_offload_target){&row->stored->record.facts, row->nest, {row->nest, row->index}, NULL});
    if (target.nest == row->nest || !selection->by_function || !asked_p(selection, target.nest))
      *PM_PUSH(binaries->arena, question->targets) = target;
    regions |= row->nest->launch_line != 0;
  }
  /* The regions of a function are not stored in their order. */
  if (regions)
    PM_SORT(question->targets, compare_lines);
}

pm_offload *pm_offload_of(const pm_selection *selection, const char *gpu, pm_mapping_style style,
                          pm_error *error) {
  const pm_binaries *binaries = &selection->binaries;
  const pm_row *first = selection->loops.at[0].row;
  pm_offload_question question = {
      .cpu = first->cpu,
      .gpu = pm_gpu_of(binaries, first->stored, gpu, error),
      .inputs = first->inputs,
      .style = style,
      .outlined = pm_outlined_in(binaries->arena, &binaries->functions, first->stored->unit)};
  if (!question.gpu)
    return NULL;
  add_targets(selection, &question);
  const pm_offload_scheme *scheme = pm_scheme_of(binaries->arena, &question);
  return pm_size_offload(binaries->arena, scheme, &scheme->inputs);
}
