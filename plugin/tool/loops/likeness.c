/* Tells the user which recorded runs are used, and where they are not of the code at hand. */
#include "tool/loops/whole.h"

#include "tool/binary/symbols.h"
#include "tool/loops/totals.h"

#include "base/file.h"
#include "program/driver.h"
#include "workload/workload.h"

enum { LISTED = 8 };
/* The share of the time from which a function that no run has is named. */
static const double notable_share = 0.01;

const pm_problem *pm_asked_problem(pm_arena *arena, const pm_inputs *inputs) {
  if (!inputs->recording)
    return NULL;
  pm_inputs first = pm_case_of(arena, inputs, 0);
  return pm_loops_problem(arena, &first);
}

const char *pm_recorded_text(const pm_command *command, bool with_problem) {
  const pm_problem *problem = pm_asked_problem(command->arena, &command->inputs);
  if (!problem)
    return NULL;
  const pm_recording *recording = problem->recording;
  pm_text out = {.arena = command->arena};
  pm_text_format(&out, "Recorded in %s: %u run%s", recording->path, problem->usable_count,
                 problem->usable_count == 1 ? "" : "s");
  for (uint32_t i = 0; i < recording->parameters.count; i++) {
    double least = INFINITY, most = 0;
    for (uint32_t run = 0; run < problem->usable_count; run++) {
      least = fmin(least, recording->runs.at[problem->order[run]].at[i]);
      most = fmax(most, recording->runs.at[problem->order[run]].at[i]);
    }
    pm_text_format(&out, "%s%s=%.15g", i ? ", " : " at ", recording->parameters.at[i], least);
    if (most > least)
      pm_text_format(&out, " to %.15g", most);
  }
  with_problem &=
      (!problem->lone || !problem->recorded) && pm_case_count(&command->inputs.sizes) < 2;
  for (uint32_t i = 0; with_problem && i < recording->parameters.count; i++)
    pm_text_format(&out, "%s%s=%.15g", i ? ", " : "; this is for ", recording->parameters.at[i],
                   problem->at[i]);
  return out.bytes;
}

typedef struct survey {
  pm_arena *arena;
  const pm_recording *recording;
  pm_strings names[PM_REWRITTEN + 1]; /* by pm_likeness */
  pm_map met;                         /* the latest of each recorded name that the binaries have */
  bool has_skeletons;
  bool whole; /* the binaries should have all that was recorded */
} survey;

static void warn(const survey *s, const char *what, pm_strings names) {
  if (names.count)
    pm_warn_of_file(pm_format(s->arena, "%s: %s: %s", s->recording->path, what,
                              pm_some_of(s->arena, names, LISTED)));
}

static void meet(survey *s, const pm_record *record) {
  pm_arena scratch = pm_arena_scratch(s->arena);
  pm_skeleton skeleton;
  if (pm_has_skeleton_p(record) &&
      pm_read_skeleton(&scratch, record, &skeleton, &(pm_error){{0}})) {
    s->has_skeletons = true;
    pm_merge_split_loops(&scratch, &skeleton);
    pm_site_keys keys = pm_site_keys_of(&scratch, &skeleton, record->symbol);
    for (uint32_t scope = 0; scope < skeleton.scopes.count; scope++) {
      const pm_recorded_function *own = &keys.functions[scope];
      const pm_recorded_function *latest =
          pm_recorded_namesakes(s->recording, own->name, own->file);
      if (latest && pm_map_add(s->arena, &s->met, (uintptr_t)latest))
        pm_add_name(s->arena, &s->names[pm_bind_scope(s->recording, &keys, scope).likeness],
                    pm_short_name(s->arena, latest->name));
    }
  }
  pm_arena_release(&scratch);
}

static bool has_loops_p(const pm_recorded_function *function) {
  PM_EACH(site, function->sites)
    if ((*site)->key.kind == PM_SITE_LOOP)
      return true;
  return false;
}

/* Lists what the binaries lack, and returns whether they have some of the recorded loops.  With
   other flags, GCC may have left nothing of a function without loops; and any program has a main.
 */
static bool list_absent(survey *s) {
  bool related = false;
  PM_EACH(each, s->recording->functions) {
    const pm_recorded_function *function = *each;
    const char *name = has_loops_p(function) ? pm_short_name(s->arena, function->name) : NULL;
    if (pm_map_get(&s->met,
                   (uintptr_t)pm_recorded_namesakes(s->recording, function->name, function->file)))
      related |= name && (!pm_equal(name, "main") ||
                          pm_find_name(s->names[PM_SAME_SOURCE].at, s->names[PM_SAME_SOURCE].count,
                                       name) >= 0);
    else if (name)
      pm_add_name(s->arena, &s->names[PM_NOT_RECORDED], name);
  }
  return related;
}

static pm_strings unrecorded_in(const survey *s, const pm_program_time *run) {
  pm_strings names = {0};
  PM_EACH(function, run->functions)
    if (function->own_seconds >= notable_share * run->assumed_seconds && function->file &&
        !pm_recorded_namesakes(s->recording, function->name, pm_as_utf8(s->arena, function->file)))
      pm_add_name(s->arena, &names, pm_short_name(s->arena, function->name));
  return names;
}

static void compare(survey *s, const pm_binaries *binaries, const pm_program_time *run) {
  PM_EACH(stored, binaries->functions)
    meet(s, &stored->record);
  bool related = list_absent(s);
  if (s->has_skeletons &&
      (!s->met.count || (s->whole && !related && s->names[PM_NOT_RECORDED].count))) {
    pm_warn_of_file(pm_format(s->arena, "%s: %s", s->recording->path,
                              s->whole ? "its runs are of another program"
                                       : "no function of these files is in its runs"));
    return;
  }
  if (s->whole)
    warn(s, "these were recorded, and are not in the program", s->names[PM_NOT_RECORDED]);
  if (run)
    warn(s, "these are in no recorded run", unrecorded_in(s, run));
  warn(s, "these have changed since they were recorded, and their counts are not used",
       s->names[PM_REWRITTEN]);
  warn(s,
       "these were recorded from other source or flags; their loops are in place, so their counts "
       "are used, with a wider range",
       s->names[PM_ALTERED]);
}

static void remind_of_runs(const pm_command *command, const pm_binaries *binaries) {
  PM_EACH(stored, binaries->functions)
    if (stored->unit->from_runs) {
      pm_warn_of_file(pm_format(command->arena,
                                "%s was compiled with recorded runs, which it does not hold; "
                                "give them with --sizes, and their parameters with -D",
                                stored->path));
      return;
    }
}

void pm_report_other_source(const pm_command *command, const pm_binaries *binaries,
                            const pm_program_time *run) {
  pm_arena scratch = pm_arena_scratch(command->arena);
  const pm_problem *problem = pm_asked_problem(&scratch, &command->inputs);
  const pm_recording *recording = command->inputs.recording;
  if (problem)
    compare(&(survey){&scratch, recording,
                      .whole = run && !binaries->damaged && !pm_option_value(command, "entry")},
            binaries, run);
  else if (recording)
    pm_warn_of_file(pm_format(&scratch, "%s: none of its runs is in use", recording->path));
  else if (run || command->recomputes)
    remind_of_runs(command, binaries);
  if (problem && problem->unvaried && !run)
    pm_warn_of_file(pm_unvaried_text(&scratch, problem));
  pm_arena_release(&scratch);
}
