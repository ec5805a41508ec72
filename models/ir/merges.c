/* GCC makes two loops of one that can come round in two ways, as this can:

       while (t < end) { step(); if (t > next) output(); }

   The way without output() is then an inner loop, at the same line and with the same test.  This
   makes one loop of them again, so that it has the iterations and the exits of the source. */
#include "ir/skeleton.h"

#include "base/arrays.h"

#include <string.h>

static bool split_p(const pm_skeleton *skeleton, const pm_cycle *outer, const pm_cycle *inner) {
  const pm_basic_block *header = &skeleton->blocks.at[outer->first];
  if (inner->first != outer->first + 1 || inner->end > outer->end || inner->line != outer->line ||
      inner->scope != outer->scope || header->ways.count != 1 ||
      header->ways.at->to != inner->first)
    return false;
  for (uint32_t at = header->first; at < header->end; at++)
    if (skeleton->statements.at[at].op != PM_OP_PHI)
      return false;
  /* Nested loops that share a line leave the outer one by a test of its own. */
  for (uint32_t at = inner->first; at < inner->end; at++)
    PM_EACH(way, skeleton->blocks.at[at].ways)
      if (!pm_in_cycle_p(outer, way->to) && skeleton->blocks.at[at].line == outer->line)
        return true;
  return false;
}

static void add_operand(pm_arena *arena, pm_indices *operands, uint32_t block, uint32_t value) {
  *PM_PUSH(arena, *operands) = block;
  *PM_PUSH(arena, *operands) = value;
}

/* Gives the PHI at POSITION a value for each way to either header. */
static pm_indices merged_operands(pm_arena *arena, const pm_skeleton *skeleton, uint32_t position,
                                  const pm_cycle *inner) {
  const pm_basic_block *outer = &skeleton->blocks.at[inner->first - 1];
  pm_indices own = skeleton->statements.at[position].operands, merged = {0};
  uint32_t entered_with = position < outer->end ? position : 0;
  for (uint32_t i = 0; !entered_with && i < own.count; i += 2)
    if (own.at[i] == inner->first - 1)
      entered_with = own.at[i + 1];
  bool passed = entered_with >= outer->first && entered_with < outer->end;
  pm_indices before = passed ? skeleton->statements.at[entered_with].operands : (pm_indices){0};
  PM_APPEND(arena, merged, own);
  for (uint32_t i = 0; entered_with != position && i < before.count; i += 2)
    add_operand(arena, &merged, before.at[i], before.at[i + 1]);
  PM_EACH(block, skeleton->blocks)
    PM_EACH(way, block->ways)
      if (position < outer->end ? way->to == inner->first && block != outer
                                : way->to == inner->first - 1 && !passed)
        add_operand(arena, &merged, (uint32_t)(block - skeleton->blocks.at), entered_with);
  return merged;
}

static void merge(pm_arena *arena, pm_skeleton *skeleton, pm_cycle *outer) {
  pm_cycle *inner = outer + 1;
  pm_basic_block *old = &skeleton->blocks.at[outer->first], *header = old + 1;
  uint32_t end = header->first;
  while (end < header->end && skeleton->statements.at[end].op == PM_OP_PHI)
    end++;
  for (uint32_t at = end; at-- > old->first;)
    skeleton->statements.at[at].operands = merged_operands(arena, skeleton, at, inner);
  PM_EACH(block, skeleton->blocks)
    PM_EACH(way, block->ways)
      way->to += way->to == outer->first;
  header->first = old->end = old->first;
  old->ways.count = 0;
  inner->end = outer->end;
  inner->id = outer->id;
  skeleton->cycles.count--;
  memmove(outer, inner,
          (size_t)(skeleton->cycles.at + skeleton->cycles.count - outer) * sizeof *outer);
}

void pm_merge_split_loops(pm_arena *arena, pm_skeleton *skeleton) {
  for (uint32_t loop = 1; loop < skeleton->cycles.count; loop++)
    while (loop < skeleton->cycles.count &&
           split_p(skeleton, &skeleton->cycles.at[loop - 1], &skeleton->cycles.at[loop]))
      merge(arena, skeleton, &skeleton->cycles.at[loop - 1]);
}
