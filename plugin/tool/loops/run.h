/* The run of the whole program that a listing of loops draws on, if the files hold an entry. */
#ifndef PM_TOOL_LOOPS_RUN_H
#define PM_TOOL_LOOPS_RUN_H

#include "tool/loops/whole.h"

/* For the table of a subcommand's options. */
// clang-format off
#define PM_RUN_OPTIONS                                                                             \
  PM_ENTRY_OPTION,                                                                                 \
  {"loops-alone", NULL, "use nothing that follows from the whole program"}
// clang-format on

typedef struct pm_program_run {
  pm_whole whole;
  const pm_program_time *time; /* NULL if there is none */
  const char *why_not;         /* in that case */
} pm_program_run;

/* Predicts the run of BINARIES, whose functions must not move afterwards, unless the options of
   COMMAND forbid that.  Returns false after reporting bad input. */
bool pm_predict_run(const pm_command *command, const pm_binaries *binaries, pm_program_run *run);

/* Returns RUN if it tells something about the loops, or else NULL.  It says so if there is an
 * entry. */
const pm_program_run *pm_telling_run(pm_arena *arena, const pm_program_run *run);

/* Returns the names that -D must give for TIME to have a total, the most influential first. */
pm_strings pm_settings_needed(pm_arena *arena, const pm_program_time *time);

/* Whether the size that COMMAND sweeps may change RUN. */
bool pm_sweeps_run_p(const pm_command *command, const pm_program_run *run);
/* Predicts RUN with VALUE for that size.  The result lives in ARENA. */
pm_program_time pm_run_at(pm_arena *arena, const pm_command *command, const pm_program_run *run,
                          double value);

#endif
