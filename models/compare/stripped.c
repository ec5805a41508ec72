/* A stripped loop has no arrays, sizes or folder, and often no name.  Beside a whole one it would
   find no partner, and a slowdown would pass as one loop removed and another added.  So in the
   files that either build has stripped, both are reduced to their figures. */
#include "compare/compare.h"

#include "note/brief.h"

#include <string.h>

static uint64_t file_key(const pm_prediction *loop) {
  return pm_hash_string(pm_base_name(loop->place.file));
}

static bool has_loop_in_p(const pm_stored_function *stored, const pm_map *files) {
  PM_EACH(loop, stored->record.predictions)
    if (pm_map_get(files, file_key(loop)))
      return true;
  return false;
}

static void reduce(pm_arena *arena, pm_stored_function *stored) {
  pm_record *record = &stored->record;
  pm_unit *unit = PM_NEW(arena, pm_unit, 1);
  *unit = pm_brief_unit(arena, stored->unit);
  record->symbol = pm_copy_bytes(arena, record->symbol, strcspn(record->symbol, "."));
  record->facts = (pm_function){0};
  record->skeleton = (pm_bytes){0};
  PM_EACH(loop, record->predictions) {
    *loop = pm_brief_prediction(arena, loop);
    pm_name_brief_loop(loop, record->symbol);
  }
  stored->unit = unit;
  stored->extents.count = 0;
  stored->stripped = true;
}

/* Where the linker puts a loop would be noise. */
static void forget_addresses(const pm_stored_function *stored) {
  PM_EACH(nest, stored->record.facts.nests)
    PM_EACH(loop, nest->loops)
      PM_EACH(version, loop->versions)
        version->code_bytes = 0;
}

void pm_make_comparable(pm_arena *arena, const pm_stored_functions builds[2]) {
  pm_map files = {0};
  for (int side = 0; side < 2; side++)
    PM_EACH(stored, builds[side])
      if (stored->stripped)
        PM_EACH(loop, stored->record.predictions)
          pm_map_set(arena, &files, file_key(loop), 1);
  for (int side = 0; side < 2; side++)
    PM_EACH(stored, builds[side])
      if (!stored->stripped && has_loop_in_p(stored, &files))
        reduce(arena, stored);
      else
        forget_addresses(stored);
}
