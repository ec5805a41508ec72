/* Better odds than the compiler's for the tests that numerical code is full of. */
#ifndef PM_WORKLOAD_BRANCHES_PRIORS_H
#define PM_WORKLOAD_BRANCHES_PRIORS_H

#include "workload/branches/branches.h"
#include "workload/sizes/sizes.h"

/* Finds the odds that follow from the form of a test. */
pm_priors pm_priors_of(pm_arena *arena, const pm_nest *nest);

/* Whether the node REF is a guard with a guessed test of loop counters and sizes. */
bool pm_counts_p(const pm_nest *nest, pm_ref ref);
/* Makes atoms of the symbols in those tests, so that sizes bound afterwards include them. */
void pm_read_counted_tests(pm_analysis *analysis);
/* Adds the odds of those tests at SIZES. */
void pm_count_priors(pm_arena *arena, pm_analysis *analysis, const pm_sizes *sizes,
                     pm_priors *priors);

#endif
