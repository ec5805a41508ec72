/* Joins the sizes of the command line with those that a unit was compiled with. */
#include "program/program.h"

#include "workload/sizes/sizes.h"

pm_size_inputs pm_sizes_of_unit(const pm_program *program, const pm_entry *entry,
                                const pm_size_inputs *given, bool all) {
  const pm_unit *unit = entry->unit;
  pm_size_inputs sizes = unit->inputs.sizes;
  sizes.capacity = sizes.count; /* never grow in place what is shared */
  if (all || !given->count) {
    PM_EACH(size, *given)
      *PM_PUSH(program->arena, sizes) = *size;
    return sizes;
  }
  pm_arena scratch = pm_arena_scratch(program->arena);
  pm_words words = {.arena = &scratch};
  while (entry > program->entries.at && entry[-1].unit == unit)
    entry--;
  for (; entry < program->entries.at + program->entries.count && entry->unit == unit; entry++)
    PM_EACH(nest, entry->record.facts.nests)
      pm_add_nest_words(&words, nest);
  pm_index_sizes(&scratch, &sizes);
  sizes = pm_select_sizes(program->arena, &sizes, given, &words);
  pm_arena_release(&scratch);
  return sizes;
}
