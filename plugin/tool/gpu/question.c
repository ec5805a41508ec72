/* Turns the loops that a LOOP operand names into a question about offloading. */
#include "tool/gpu/gpu.h"

#include "tool/binary/symbols.h"

#include "program/join/join.h"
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

/* Adds the loop of ROW with all that it calls, if it calls functions of the program. */
static bool add_joined(const pm_selection *selection, pm_linkage *linkage, const pm_row *row,
                       pm_offload_question *question) {
  pm_arena *arena = selection->binaries.arena;
  const pm_linked *linked = pm_linked_of(linkage, row->stored);
  uint32_t nest = (uint32_t)(row->nest - row->stored->record.facts.nests.at);
  pm_joined joined = linked ? pm_join_calls(arena, linkage, linked, nest, row->index, pm_demangle)
                            : (pm_joined){0};
  const pm_trace *trace = selection->run ? selection->run->time->trace : NULL;
  if (joined.nest)
    pm_ask_about_joined(arena, question, &joined, trace,
                        trace ? pm_longest_entry(arena, trace, &joined) : NULL);
  if (joined.calls.count) {
    pm_program program = pm_link_program(arena, selection->binaries.functions);
    question->cpu = pm_with_joined_callees(&program, &joined, question->cpu);
  }
  return joined.nest;
}

static void add_targets(const pm_selection *selection, pm_offload_question *question) {
  const pm_binaries *binaries = &selection->binaries;
  pm_linkage *linkage = selection->run ? selection->run->whole.linkage
                                       : pm_link_skeletons(binaries->arena, binaries->functions,
                                                           &binaries->variables);
  bool regions = false;
  PM_EACH(chosen, selection->loops) {
    const pm_row *row = chosen->row;
    if (chosen->copy || !chosen->top)
      continue;
    pm_offload_target target = pm_whole_target(
        binaries->arena, &binaries->functions, row->stored, &question->outlined,
        (pm_offload_target){&row->stored->record.facts, row->nest, {row->nest, row->index}, NULL});
    if ((target.nest == row->nest || !selection->by_function || !asked_p(selection, target.nest)) &&
        !add_joined(selection, linkage, row, question))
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
  PM_EACH(stored, binaries->functions)
    if (stored->unit == first->stored->unit)
      *PM_PUSH(binaries->arena, question.records) = &stored->record;
  add_targets(selection, &question);
  const pm_offload_scheme *scheme = pm_scheme_of(binaries->arena, &question);
  return pm_size_offload(binaries->arena, scheme, &scheme->inputs);
}
