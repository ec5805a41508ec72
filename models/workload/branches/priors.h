/* Better odds than the compiler's for the tests that numerical code is full of. */
#ifndef PM_WORKLOAD_BRANCHES_PRIORS_H
#define PM_WORKLOAD_BRANCHES_PRIORS_H

#include "workload/branches/branches.h"
#include "workload/sizes/sizes.h"

/* Finds the odds that follow from the form of a test. */
pm_priors pm_priors_of(pm_arena *arena, const pm_nest *nest);

/* Adds the odds of the tests of counters at SIZES. */
void pm_count_priors(pm_arena *arena, const pm_sizes *sizes, pm_priors *priors);

#endif
