/* Makes a recorded run of what a counting program has left, and makes a trace agree with runs. */
#ifndef PM_PROGRAM_RECORD_RECORD_H
#define PM_PROGRAM_RECORD_RECORD_H

#include "program/count/count.h"
#include "program/record/dumps.h"

/* ---- run.c ---- */

/* Returns all that DUMPS say, as a recording of one run without parameters.  LINKAGE has the
   functions of their modules.  Sets *UNKNOWN to the number of those that it lacks. */
pm_recording *pm_recording_of(pm_arena *arena, const pm_dumps *dumps, pm_linkage *linkage,
                              uint32_t *unknown);

/* ---- vetting.c ---- */

/* Marks the sites of RUN that the count of REQUEST needs, and those where it is wrong. */
void pm_vet_run(pm_arena *arena, pm_recording *run, pm_count_request request);

/* ---- merging.c ---- */

/* Forgets the sites for single callers of RUN that tell nothing of their own. */
void pm_prune_callers(pm_recording *run);
/* Adds to RECORDING, which has room for it, what is worth keeping of RUN.  VETTED says whether that
   has been.  Returns the functions that RECORDING had only from other source. */
pm_strings pm_add_run(pm_arena *arena, pm_recording *recording, const pm_recording *run,
                      bool vetted);

/* ---- adjustment.c ---- */

/* Adds to ALL the shares that TRACE, which has been calibrated, should have had.  Returns whether
   there is a new one. */
bool pm_adjust_shares(pm_arena *arena, const pm_trace *trace, pm_adjustments *all);

/* ---- calibration.c ---- */

/* Scales the loops and calls of TRACE to the means that its problem has. */
void pm_calibrate_trace(pm_arena *arena, pm_trace *trace);

#endif
