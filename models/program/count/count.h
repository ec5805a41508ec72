/* Counts what a whole program does, from its skeletons and parameters. */
#ifndef PM_PROGRAM_COUNT_COUNT_H
#define PM_PROGRAM_COUNT_COUNT_H

#include "program/count/trace.h"

/* The functions and variables of a program, by their symbols.  It serves any number of counts. */
typedef struct pm_linkage pm_linkage;

/* The result lives in ARENA, and points into FUNCTIONS and VARIABLES. */
pm_linkage *pm_link_skeletons(pm_arena *arena, pm_stored_functions functions,
                              const pm_stored_variables *variables);

/* Returns STORED, one of the functions, with its skeleton; NULL if it has none that can be read. */
const pm_linked *pm_linked_of(pm_linkage *linkage, const pm_stored_function *stored);

/* Follows a run that starts at ENTRY, with the SIZES of one case, as one of RANKS processes.  The
   result lives in ARENA. */
pm_trace pm_count_program(pm_arena *arena, pm_linkage *linkage, const pm_linked *entry,
                          const pm_size_inputs *sizes, uint32_t ranks);

#endif
