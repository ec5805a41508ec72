/* Records the skeleton of the current function, and the variables of the unit. */
#ifndef PM_GCC_SKELETON_SKELETON_H
#define PM_GCC_SKELETON_SKELETON_H

#include "gcc/common/gcc.h"

extern "C" {
#include "note/packing.h"
}

/* function.cc */
/* Reads the current function, and sets pm_state.statements for its nests to refer to. */
void pm_start_skeleton();
/* Once those have been read, sets pm_state.skeleton and pm_state.thunks. */
void pm_finish_skeleton();

/* identities.cc */
/* Numbers the loops and branches of the current function, before any optimisation. */
void pm_record_identities();

/* variables.cc */
/* Returns those that the unit defines.  To be called at its end. */
pm_variables pm_defined_variables();

#endif
