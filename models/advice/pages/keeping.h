/* Internal to this folder: what keeping the blocks of one function gains, and its words. */
#ifndef PM_ADVICE_PAGES_KEEPING_H
#define PM_ADVICE_PAGES_KEEPING_H

#include "advice/pages/run.h"
#include "advice/pages/scratch.h"

/* The seconds of a run that do not depend on what else the heap holds. */
typedef struct pm_keeping {
  const pm_scratch_owner *owner;
  double saved;       /* calls and copies, less the clearing that comes in their place */
  double first_use;   /* the faults that the kept blocks still have */
  double most_faults; /* that they can have had */
} pm_keeping;

pm_keeping pm_keeping_of(pm_arena *arena, pm_timer *timer, const pm_scratch_owner *owner);

/* Returns TRACE with the blocks of OWNER as memory from elsewhere, which has no faults. */
pm_trace pm_without_scratch(pm_arena *arena, const pm_trace *trace, const pm_scratch_owner *owner);

/* Returns the change without its seconds. */
pm_run_change pm_keeping_change(pm_arena *arena, const pm_timer *timer,
                                const pm_scratch_owner *owner);

#endif
