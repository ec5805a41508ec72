/* Applies what the user says of arrays to a copy of the facts. */
#ifndef PM_WORKLOAD_BRANCHES_HINTS_H
#define PM_WORKLOAD_BRANCHES_HINTS_H

#include "workload/branches/branches.h"

/* Returns a copy of NEST in which the arrays that INPUTS call the same are one; NEST if none are.
 */
const pm_nest *pm_join_same_arrays(pm_arena *arena, const pm_nest *nest,
                                   const pm_size_inputs *inputs);

/* Returns the array that NAME stands for in the function of INPUT, or 0. */
pm_ref pm_hinted_array(const pm_nest *nest, const pm_size_input *input, const char *name);

#endif
