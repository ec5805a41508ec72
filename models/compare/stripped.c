/* A stripped loop has no arrays, sizes or folder, and often no name.  Beside a whole one it would
   find no partner, and a slowdown would pass as one loop removed and another added.  So in the
   files that either build has stripped, both are reduced to their figures. */
#include "compare/compare.h"

#include "note/brief.h"

#include <string.h>

static uint64_t file_key(const pm_prediction *loop) {
  return pm_hash_string(pm_base_name(loop->place.file));
}

static bool has_loop_in_p(const pm_entry *entry, const pm_map *files) {
  PM_EACH(loop, entry->record.predictions)
    if (pm_map_get(files, file_key(loop)))
      return true;
  return false;
}

static void reduce(pm_arena *arena, pm_entry *entry) {
  pm_record *record = &entry->record;
  pm_unit *unit = PM_NEW(arena, pm_unit, 1);
  *unit = pm_brief_unit(arena, entry->unit);
  record->symbol = pm_copy_bytes(arena, record->symbol, strcspn(record->symbol, "."));
  record->facts = (pm_function){0};
  PM_EACH(loop, record->predictions) {
    *loop = pm_brief_prediction(arena, loop);
    pm_name_brief_loop(loop, record->symbol);
  }
  entry->unit = unit;
  entry->extents.count = 0;
  entry->stripped = true;
}

/* Where the linker puts a loop would be noise. */
static void forget_addresses(const pm_entry *entry) {
  PM_EACH(nest, entry->record.facts.nests)
    PM_EACH(loop, nest->loops)
      PM_EACH(version, loop->versions)
        version->code_bytes = 0;
}

void pm_make_comparable(pm_arena *arena, const pm_entries builds[2]) {
  pm_map files = {0};
  for (int side = 0; side < 2; side++)
    PM_EACH(entry, builds[side])
      if (entry->stripped)
        PM_EACH(loop, entry->record.predictions)
          pm_map_set(arena, &files, file_key(loop), 1);
  for (int side = 0; side < 2; side++)
    PM_EACH(entry, builds[side])
      if (!entry->stripped && has_loop_in_p(entry, &files))
        reduce(arena, entry);
      else
        forget_addresses(entry);
}
