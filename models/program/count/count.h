/* Counts what a whole program does, from its skeletons and parameters. */
#ifndef PM_PROGRAM_COUNT_COUNT_H
#define PM_PROGRAM_COUNT_COUNT_H

#include "program/count/trace.h"

/* Follows a run that starts at ENTRY, with the SIZES of one case, as one of RANKS processes.  The
   result lives in ARENA. */
pm_trace pm_count_program(pm_arena *arena, pm_linkage *linkage, const pm_linked *entry,
                          const pm_size_inputs *sizes, uint32_t ranks);

#endif
