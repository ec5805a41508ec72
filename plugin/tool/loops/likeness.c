/* Tells the user where the recorded runs are not of the code at hand. */
#include "tool/loops/whole.h"

#include "tool/binary/symbols.h"
#include "tool/loops/totals.h"

enum { LISTED = 8 };

static void report(pm_arena *arena, const char *path, pm_strings names, const char *what) {
  if (names.count)
    pm_report("warning: %s: %s: %s", path, what, pm_some_of(arena, names, LISTED));
}

void pm_report_other_source(const pm_command *command, const pm_binaries *binaries, bool whole) {
  const pm_recording *recording = command->inputs.recording;
  if (!recording)
    return;
  pm_arena scratch = pm_arena_scratch(command->arena);
  pm_strings names[PM_REWRITTEN + 1] = {{0}};
  pm_map met = {0};
  PM_EACH(stored, binaries->functions) {
    pm_skeleton skeleton;
    if (!pm_has_skeleton_p(&stored->record) ||
        !pm_read_skeleton(&scratch, &stored->record, &skeleton, &(pm_error){{0}}))
      continue;
    pm_merge_split_loops(&scratch, &skeleton);
    pm_site_keys keys = pm_site_keys_of(&scratch, &skeleton, stored->record.symbol);
    for (uint32_t scope = 0; scope < skeleton.scopes.count; scope++) {
      const pm_recorded_function *own = &keys.functions[scope];
      pm_likeness likeness = pm_bind_scope(recording, &keys, scope).likeness;
      if (pm_map_add(&scratch, &met,
                     (uintptr_t)pm_recorded_namesakes(recording, own->name, own->file)) &&
          likeness >= PM_ALTERED)
        *PM_PUSH(&scratch, names[likeness]) = pm_short_name(&scratch, own->name);
    }
  }
  uint32_t found = 0;
  PM_EACH(function, recording->functions) {
    bool has_loops = false;
    PM_EACH(site, (*function)->sites)
      has_loops |= (*site)->key.kind == PM_SITE_LOOP;
    bool there = pm_map_get(
        &met, (uintptr_t)pm_recorded_namesakes(recording, (*function)->name, (*function)->file));
    found += there;
    /* With other flags, GCC may have left nothing of a function without loops. */
    if (!there && has_loops && whole && !(*function)->namesake)
      *PM_PUSH(&scratch, names[PM_NOT_RECORDED]) = pm_short_name(&scratch, (*function)->name);
  }
  if (!found && met.count)
    pm_report("warning: %s: its runs are of another program; none of their functions is here",
              recording->path);
  else
    report(&scratch, recording->path, names[PM_NOT_RECORDED],
           "these were recorded, and are not in the program");
  report(&scratch, recording->path, names[PM_REWRITTEN],
         "these have changed since they were recorded, and their counts are not used");
  report(&scratch, recording->path, names[PM_ALTERED],
         "these were recorded from other source or flags; their loops are in place, so their "
         "counts are used, with a wider range");
  pm_arena_release(&scratch);
}
