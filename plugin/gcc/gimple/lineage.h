/* Follows each source loop through the optimiser. */
#ifndef PM_GCC_GIMPLE_LINEAGE_H
#define PM_GCC_GIMPLE_LINEAGE_H

#include "gcc/common/gcc.h"

/* lineage.cc */
/* Starts to watch the compiler's operations on the control-flow graph. */
void pm_watch_loops();

/* To be called before each pass runs on a function with loops. */
void pm_follow_loops(const opt_pass *next);

/* interchange.cc */
/* To be called before and after the pass. */
void pm_note_strides();
void pm_find_interchanges();

#endif
