/* The cost records of numeric functions without loops, for the loops that call them. */
#ifndef PM_GCC_RTL_LEAVES_H
#define PM_GCC_RTL_LEAVES_H

#include "gcc/rtl/insns.h"

/* Takes up the current function, which has no machine loops, while it has a control-flow graph.
   Returns whether it is numeric. */
bool pm_find_leaf();
/* Reads its instructions into the facts, once it has been written. */
void pm_read_cost_record(pm_version_reader *reader);

#endif
