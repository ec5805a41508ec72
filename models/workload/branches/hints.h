/* Applies what the user says of arrays and branches to a copy of the facts. */
#ifndef PM_WORKLOAD_BRANCHES_HINTS_H
#define PM_WORKLOAD_BRANCHES_HINTS_H

#include "workload/branches/branches.h"

/* Returns NEST with what PRIORS and INPUTS say of its arrays and branches; NEST itself if they say
 * nothing. */
const pm_nest *pm_apply_hints(pm_arena *arena, const pm_nest *nest, pm_priors priors,
                              const pm_size_inputs *inputs);

/* Returns the array that NAME stands for in the function of INPUT, or 0. */
pm_ref pm_hinted_array(const pm_nest *nest, const pm_size_input *input, const char *name);

#endif
