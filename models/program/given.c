/* Joins the sizes of the command line with those that a unit was compiled with. */
#include "program/program.h"

pm_size_inputs pm_sizes_of_unit(const pm_program *program, const pm_stored_function *stored,
                                const pm_size_inputs *given, bool all) {
  const pm_unit *unit = stored->unit;
  pm_size_inputs sizes = unit->inputs.sizes;
  sizes.capacity = sizes.count; /* never grow in place what is shared */
  if (all || !given->count) {
    PM_APPEND(program->arena, sizes, *given);
    return sizes;
  }
  pm_arena scratch = pm_arena_scratch(program->arena);
  pm_words words = {.arena = &scratch};
  while (stored > program->functions.at && stored[-1].unit == unit)
    stored--;
  for (; stored < program->functions.at + program->functions.count && stored->unit == unit;
       stored++)
    PM_EACH(nest, stored->record.facts.nests)
      pm_add_nest_words(&words, nest);
  pm_index_sizes(&scratch, &sizes);
  sizes = pm_select_sizes(program->arena, &sizes, given, &words);
  pm_arena_release(&scratch);
  return sizes;
}
