/* The variables that the source uses after a nest.  By the time of the snapshot, GCC may have put a
   constant for one, or another variable that always equals it. */
#ifndef PM_GCC_GIMPLE_LASTING_H
#define PM_GCC_GIMPLE_LASTING_H

#include "gcc/common/gcc.h"

/* Notes them for the current function, which has just entered SSA form. */
void pm_record_lasting_variables();

/* Returns the value of the counter PHI, of a loop's header, that was used after the nest; or
   NULL_TREE. */
tree pm_lasting_value(gphi *phi);

/* Returns the name of the one such variable that was used at the place of USER, or NULL. */
const char *pm_lasting_name(const gimple *user);

#endif
