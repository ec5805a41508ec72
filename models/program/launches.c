/* GCC moves the loop of an OpenMP or OpenACC directive to a function of its own.  This finds the
   way back, so that a loop can be judged as part of the nest that launches it. */
#include "program/program.h"

enum { MAX_LAUNCHERS = 3 }; /* one within another */

/* A function that only makes teams has a nest, but no loop of the source. */
static bool takes_part_p(const pm_stored_function *stored, const pm_unit *unit) {
  return stored->unit->id == unit->id && stored->record.predictions.count;
}

pm_outlined_list pm_outlined_in(pm_arena *arena, const pm_stored_functions *functions,
                                const pm_unit *unit) {
  pm_outlined_list list = {0};
  PM_EACH(stored, *functions) {
    bool region = false;
    for (uint32_t i = 0; takes_part_p(stored, unit) && i < stored->record.facts.nests.count; i++)
      region |= stored->record.facts.nests.at[i].launch_line != 0;
    if (region)
      *PM_PUSH(arena, list) = (pm_outlined){stored->record.symbol, &stored->record.facts};
  }
  return list;
}

/* Moves TARGET, which is in STORED, to the nest that launches it.  Returns its function, or NULL.
 */
static const pm_stored_function *climb(const pm_stored_functions *functions,
                                       const pm_stored_function *stored,
                                       pm_offload_target *target) {
  PM_EACH(other, *functions)
    PM_EACH(nest, other->record.facts.nests)
      if (takes_part_p(other, stored->unit) &&
          pm_launcher_p(nest, &(pm_outlined){stored->record.symbol, &stored->record.facts},
                        target->nest)) {
        target->function = &other->record.facts;
        target->nest = nest;
        return other;
      }
  return NULL;
}

pm_offload_target pm_whole_target(pm_arena *arena, const pm_stored_functions *functions,
                                  const pm_stored_function *stored,
                                  const pm_outlined_list *outlined, pm_offload_target target) {
  pm_offload_target outer = target;
  for (int i = 0; stored && outer.nest->launch_line && i < MAX_LAUNCHERS; i++)
    stored = climb(functions, stored, &outer);
  if (outer.nest == target.nest)
    return target;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_rewritten whole = pm_rewrite_nest(&scratch, outer.function, outer.nest, outlined, false);
  bool holds = pm_rewritten_loop(&whole, target.loop) >= 0;
  pm_arena_release(&scratch);
  return holds ? outer : target;
}
