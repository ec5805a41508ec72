#include "tool/loops/given.h"

#include "workload/sizes/sizes.h"

pm_size_inputs pm_sizes_of_unit(const pm_command *command, const pm_binaries *binaries,
                                const pm_entry *entry, bool all) {
  const pm_unit *unit = entry->unit;
  pm_size_inputs sizes = unit->inputs.sizes;
  sizes.capacity = sizes.count; /* never grow in place what is shared */
  if (all || command->sweep.count || !command->inputs.sizes.count) {
    PM_EACH(size, command->inputs.sizes)
      *PM_PUSH(command->arena, sizes) = *size;
    return sizes;
  }
  pm_arena scratch = pm_arena_scratch(command->arena);
  pm_words words = {.arena = &scratch};
  while (entry > binaries->entries.at && entry[-1].unit == unit)
    entry--;
  for (; entry < binaries->entries.at + binaries->entries.count && entry->unit == unit; entry++)
    PM_EACH(nest, entry->record.facts.nests)
      pm_add_nest_words(&words, nest);
  pm_index_sizes(&scratch, &sizes);
  sizes = pm_select_sizes(command->arena, &sizes, &command->inputs.sizes, &words);
  pm_arena_release(&scratch);
  return sizes;
}
