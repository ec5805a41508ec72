#include "tool/loops/run.h"

#include "tool/loops/totals.h"

#include "ir/copy.h"

bool pm_predict_run(const pm_command *command, const pm_binaries *binaries, pm_program_run *run) {
  pm_error error;
  *run = (pm_program_run){.why_not = "--loops-alone is given"};
  if (pm_option_value(command, "loops-alone"))
    return !pm_option_value(command, "entry") ||
           PM_COMPLAIN("--entry: with --loops-alone no run is followed");
  pm_opening opening = pm_open_whole(command, binaries, &run->whole, &error);
  if (opening == PM_WHOLE_NO_ENTRY)
    run->why_not = pm_copy_string(command->arena, error.message);
  if (opening == PM_WHOLE_OPEN) {
    pm_program_time *time = PM_NEW(command->arena, pm_program_time, 1);
    *time = pm_predict_whole(command->arena, &run->whole);
    run->time = time;
  }
  return opening != PM_WHOLE_REFUSED;
}

const pm_program_run *pm_telling_run(pm_arena *arena, const pm_program_run *run) {
  bool tells = run->time && run->time->loops.count && !run->time->cut_short;
  if (run->time && !tells)
    pm_report("note: the run from %s %s, so each loop is taken alone",
              pm_short_name(arena, run->time->entry),
              run->time->cut_short ? "is too intricate to follow" : "could be followed to no loop");
  return tells ? run : NULL;
}

pm_strings pm_settings_needed(pm_arena *arena, const pm_program_time *time) {
  pm_strings names = {0};
  PM_EACH(missing, time->missing)
    if (missing->decisive && pm_gap_setting(&missing->gap))
      *PM_PUSH(arena, names) = pm_gap_setting(&missing->gap);
  return names;
}

/* An expression may hold the size. */
bool pm_sweeps_run_p(const pm_command *command, const pm_program_run *run) {
  const pm_size_inputs *sizes = &run->whole.inputs.sizes;
  for (uint32_t i = 0; i < sizes->count; i++)
    if (run->time->used[i] && (sizes->at[i].text || i == run->whole.first_given + command->swept))
      return true;
  return false;
}

pm_program_time pm_run_at(pm_arena *arena, const pm_command *command, const pm_program_run *run,
                          double value) {
  pm_whole whole = run->whole;
  pm_size_inputs *sizes = &whole.inputs.sizes;
  *sizes = (pm_size_inputs){PM_DUPLICATE(arena, sizes->at, sizes->count), sizes->count,
                            sizes->count, NULL};
  sizes->at[whole.first_given + command->swept].value = value;
  return pm_predict_whole(arena, &whole);
}
