/* The loops of the final code, and the source loops that they are versions of. */
#ifndef PM_GCC_RTL_MACHINE_LOOPS_H
#define PM_GCC_RTL_MACHINE_LOOPS_H

#include "gcc/rtl/insns.h"

/* Returns how often GCC expects code with this COUNT to run in a call; 1 if it has no idea. */
double pm_runs_per_call(profile_count count);

/* Finds the loops, at the last point at which there is a control-flow graph. */
void pm_find_machine_loops();

/* Reads their instructions into the facts, once the function has been written. */
void pm_read_machine_loops(pm_version_reader *reader);

#endif
