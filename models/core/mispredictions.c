/* Recorded runs tell how often the branches of a loop are missed (program/record/bursts.c). Without
   them, a branch on streamed data is taken to be predicted, since fields are smooth.  One on
   gathered data, such as the cut-off test on a particle's neighbours, is taken to be random: if it
   goes one way with probability p, a share min(p, 1 - p) is mispredicted, which is a quarter on
   average if p is a guess.  Each time, the core starts again from empty, and must reach the next
   such branch before it finds that wrong too: the cost is the machine's penalty plus the depth of
   the branch (Eyerman, Eeckhout, Karkhanis and Smith's interval analysis).  With a penalty of 15
   cycles and a test that is ready after 25, a guessed branch costs (15 + 25) / 4 = 10 cycles an
   iteration.

   Limit: without runs, only `<` and `<=` on gathered reals are charged. */
#include "core/runs.h"

#include "base/number.h"
#include "workload/branches/branches.h"

enum { MAX_SEARCHED = 96 }; /* nodes of a test, in search of a gather */
static const double average_miss_rate = 0.25;

static bool gathered_p(const pm_analysis *analysis, uint32_t loop, pm_ref ref, int *budget) {
  const pm_node *node = &analysis->nest->nodes.at[ref];
  const pm_loop_info *info = &analysis->loops[loop];
  if (ref < analysis->nest->loops.at[loop].first || node->op == PM_OP_PHI || --*budget < 0)
    return false;
  if (node->op != PM_OP_LOAD)
    return gathered_p(analysis, loop, node->a, budget) ||
           gathered_p(analysis, loop, node->b, budget) ||
           gathered_p(analysis, loop, node->c, budget);
  PM_EACH(access, info->accesses)
    if (access->node == ref)
      return PM_TYPE_KIND(node->type) == PM_FLOAT && access->address->irregular >> info->level & 1;
  return false;
}

double pm_misprediction_cycles(pm_arena *arena, const pm_machine *machine,
                               const pm_workload *workload, uint32_t loop,
                               const pm_core_time *core) {
  const pm_nest *nest = workload->nest;
  const pm_loop *facts = &nest->loops.at[loop];
  const pm_observed_loop *observed = pm_observed_of(&workload->shapes.binding, loop);
  bool recorded = observed && observed->mispredictions >= 0;
  pm_map seen = {0};
  double misses = recorded ? observed->mispredictions : 0;
  for (pm_ref ref = facts->first; !recorded && core->branches > 0 && ref < facts->end; ref++) {
    const pm_node *guard = &nest->nodes.at[ref];
    if (guard->op != PM_OP_GUARD || pm_loop_of(workload->analysis, ref) != (int)loop)
      continue;
    pm_branch branch = pm_branch_of(nest, ref);
    int budget = MAX_SEARCHED;
    pm_op op = nest->nodes.at[branch.test].op;
    if ((op != PM_OP_LT && op != PM_OP_LE) || !pm_map_add(arena, &seen, branch.test) ||
        !gathered_p(workload->analysis, loop, branch.test, &budget))
      continue;
    double around = pm_guard_weight(nest, branch.around);
    bool guessed = pm_guessed_guard_p(guard) && !(facts->flags & PM_LOOP_PROFILED);
    misses += guessed ? average_miss_rate * around
                      : pm_max(0, pm_min(guard->weight, around - guard->weight));
  }
  return pm_min(misses, core->branches / 2) *
         (pm_cycles(machine, machine->misprediction) + core->branch_depth);
}
