/* Reads the final code into the facts. */
#ifndef PM_GCC_RTL_MACHINE_LOOPS_H
#define PM_GCC_RTL_MACHINE_LOOPS_H

#include "gcc/rtl/insns.h"

/* machine_loops.cc */
/* Returns how often GCC expects code with this COUNT to run in a call; 1 if it has no idea. */
double pm_runs_per_call(profile_count count);

/* Finds the loops, at the last point at which there is a control-flow graph. */
void pm_find_machine_loops();

/* Reads their instructions into the facts, once the function has been written. */
void pm_read_machine_loops(pm_version_reader *reader);

/* Returns pm_skeleton.outside_insns, once the function has been written. */
uint32_t pm_count_outside_insns();

/* leaves.cc */
/* Takes up the current function, which has no machine loops, while it has a control-flow graph.
   Returns whether it is numeric. */
bool pm_find_leaf();
/* Reads its instructions into the facts, once it has been written. */
void pm_read_cost_record(pm_version_reader *reader);

/* extents.cc */
/* Has labels put into the assembly, adds to OUT the directives for the words of a PM_NOTE_EXTENTS,
   and returns their bytes. */
size_t pm_extent_directives(pm_text *out);

#endif
