/* The time of a whole program: counts times costs. */
#ifndef PM_PROGRAM_WHOLE_WHOLE_H
#define PM_PROGRAM_WHOLE_WHOLE_H

#include "program/count/count.h"
#include "program/time/times.h"

/* Returns the function that a run starts at: the one that the user calls NAME, or without a NAME
   main.  Else NULL, with ERROR saying why. */
const pm_linked *pm_find_entry(pm_arena *arena, pm_linkage *linkage, pm_stored_functions functions,
                               const char *name, pm_demangler *demangle, pm_error *error);

/* Counts the run from ENTRY with INPUTS, whose sizes may be expressions and lists. */
pm_trace pm_trace_program(pm_arena *arena, pm_linkage *linkage, const pm_linked *entry,
                          const pm_inputs *inputs);

/* Counts it, and times it on MACHINE.  The result lives in ARENA. */
pm_program_time pm_predict_program(pm_arena *arena, pm_linkage *linkage, const pm_linked *entry,
                                   const pm_machine *machine, const pm_inputs *inputs);

#endif
