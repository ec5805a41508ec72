/* The loops that a LOOP operand stands for.  GCC moves the loop of an OpenMP or OpenACC directive
   to a function of its own, so a loop is asked about as part of the nest that launches it. */
#include "tool/gpu/gpu.h"

#include <stdlib.h>

enum { MAX_LAUNCHERS = 3 }; /* one within another */

static pm_outlined_list outlined_in(const pm_binaries *binaries, const pm_unit *unit) {
  pm_outlined_list list = {0};
  PM_EACH(entry, binaries->entries) {
    bool region = false;
    for (uint32_t i = 0; entry->unit->id == unit->id && i < entry->record.facts.nests.count; i++)
      region |= entry->record.facts.nests.at[i].launch_line != 0;
    if (region)
      *PM_PUSH(binaries->arena, list) = (pm_outlined){entry->record.symbol, &entry->record.facts};
  }
  return list;
}

pm_outlined_list pm_outlined_beside(const pm_binaries *binaries, const pm_entry *entry) {
  PM_EACH(nest, entry->record.facts.nests)
    PM_EACH(node, nest->nodes)
      if (pm_launch_p(node) || nest->loops.at[0].flags & PM_LOOP_OFFLOADED)
        return outlined_in(binaries, entry->unit);
  return (pm_outlined_list){0};
}

/* Moves TARGET, which is in ENTRY, to the nest that launches it.  Returns its entry, or NULL. */
static const pm_entry *climb(const pm_binaries *binaries, const pm_entry *entry,
                             pm_offload_target *target) {
  PM_EACH(other, binaries->entries)
    PM_EACH(nest, other->record.facts.nests)
      if (other->unit->id == entry->unit->id &&
          pm_launcher_p(nest, &(pm_outlined){entry->record.symbol, &entry->record.facts},
                        target->nest)) {
        target->function = &other->record.facts;
        target->nest = nest;
        return other;
      }
  return NULL;
}

static int compare_lines(const void *left, const void *right) {
  const pm_loop_origin *a = &((const pm_offload_target *)left)->loop;
  const pm_loop_origin *b = &((const pm_offload_target *)right)->loop;
  uint32_t first = a->nest->loops.at[a->loop].place.line;
  uint32_t second = b->nest->loops.at[b->loop].place.line;
  return (first > second) - (first < second);
}

static bool holds_p(const pm_offload_question *question, pm_arena *arena,
                    const pm_offload_target *outer, pm_loop_origin loop) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_rewritten whole =
      pm_rewrite_nest(&scratch, outer->function, outer->nest, &question->outlined, false);
  bool holds = pm_rewritten_loop(&whole, loop) >= 0;
  pm_arena_release(&scratch);
  return holds;
}

static bool asked_p(const pm_selection *selection, const pm_nest *nest) {
  PM_EACH(chosen, selection->loops)
    if (!chosen->copy && chosen->row.nest == nest)
      return true;
  return false;
}

void pm_gpu_targets(const pm_selection *selection, pm_offload_question *question) {
  const pm_binaries *binaries = &selection->binaries;
  bool regions = false;
  question->outlined = outlined_in(binaries, selection->loops.at[0].row.entry->unit);
  PM_EACH(chosen, selection->loops) {
    const pm_row *row = &chosen->row;
    pm_offload_target own = {&row->entry->record.facts, row->nest, {row->nest, row->index}};
    if (chosen->copy || !chosen->top)
      continue;
    const pm_entry *entry = row->entry;
    pm_offload_target outer = own;
    for (int i = 0; entry && outer.nest->launch_line && i < MAX_LAUNCHERS; i++)
      entry = climb(binaries, entry, &outer);
    bool joined = outer.nest != own.nest && holds_p(question, binaries->arena, &outer, own.loop);
    if (!joined || !selection->by_function || !asked_p(selection, outer.nest))
      *PM_PUSH(binaries->arena, question->targets) = joined ? outer : own;
    regions |= row->nest->launch_line != 0;
  }
  /* The regions of a function are not stored in their order. */
  if (regions && question->targets.at)
    qsort(question->targets.at, question->targets.count, sizeof *question->targets.at,
          compare_lines);
}
