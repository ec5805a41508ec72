/* The variables that the results of calls are assigned to.  In `n = atoi(text)`, inlining and copy
   propagation leave no trace of n, so it is noted beforehand under the location of the call. */
#ifndef PM_GCC_GIMPLE_RESULTS_H
#define PM_GCC_GIMPLE_RESULTS_H

#include "gcc/common/gcc.h"

/* Notes the calls of the current function, before any optimisation. */
void pm_record_result_names();

/* Returns the name of the variable that the SSA name VALUE is the result of a call for, or NULL. */
const char *pm_result_name(tree value);

#endif
