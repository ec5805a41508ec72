/* Changes that are found in the run of a program, and at no loop. */
#ifndef PM_ADVICE_PAGES_RUN_H
#define PM_ADVICE_PAGES_RUN_H

#include "program/time/timer.h"
#include "result/advice_ids.h"

typedef struct pm_run_change {
  pm_advice_id id;
  pm_place place;
  const char *action;    /* an order to the user, with its figures */
  pm_strings conditions; /* each completes "if ..." */
  /* What it takes off the run: the least, the likely and the most.  For huge pages, this is without
     what the loops gain (pm_apply_huge_pages). */
  double least_seconds, seconds, most_seconds;
} pm_run_change;

typedef PM_ARRAY(pm_run_change) pm_run_changes;

/* Returns the changes to the run that TIMER has timed as TIME with pm_time_actions.  They live in
   ARENA. */
pm_run_changes pm_changes_to_run(pm_arena *arena, pm_timer *timer, const pm_program_time *time);

#endif
