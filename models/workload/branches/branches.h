/* Applies priors, and what the user says of branches, flags and arrays, to a copy of the facts. */
#ifndef PM_WORKLOAD_BRANCHES_BRANCHES_H
#define PM_WORKLOAD_BRANCHES_BRANCHES_H

#include "workload/sizes/sizes.h"

/* A guard as the guard around it, which may be 0, and a test that must or must not hold. */
typedef struct pm_branch {
  pm_ref around, test;
  bool negated;
} pm_branch;

pm_branch pm_branch_of(const pm_nest *nest, pm_ref guard);
/* Whether the test of BRANCH is one of the source's, and not a meeting of several ways. */
bool pm_plain_branch_p(const pm_nest *nest, pm_branch branch);

/* The probability of each test of a nest, by node; NaN for most, and NULL if for all (priors.c). */
typedef struct pm_priors {
  double *likely; /* still guesses */
  double *counted;
  const double *derived; /* not of tests, but the weights of guards in the whole program */
} pm_priors;

/* Returns a NaN for each node of NEST. */
double *pm_unknown_odds(pm_arena *arena, const pm_nest *nest);

/* Returns a copy of FACTS whose guards, and the instructions under them, have the weights that
   PRIORS and then INPUTS give them; FACTS itself if they change none. */
const pm_nest *pm_weigh_branches(pm_arena *arena, const pm_nest *facts, pm_priors priors,
                                 const pm_size_inputs *inputs);

/* Returns the guard that the branch@ statement INPUT is about, or 0. */
pm_ref pm_hinted_guard(const pm_nest *nest, const pm_size_input *input);

/* Returns the line by which the guard REF is named: that of its first access, call or inner loop,
   else that of its loop, which *LOOP is set to. */
uint32_t pm_guard_line(const pm_nest *nest, pm_ref ref, uint32_t *loop);

/* Returns the name of the one variable from outside that the guard REF tests, or NULL. */
const char *pm_tested_flag(const pm_nest *nest, pm_ref ref);

/* Finds the odds that follow from the form of a test (priors.c). */
pm_priors pm_priors_of(pm_arena *arena, const pm_nest *nest);

/* Adds the odds of the tests of counters at SIZES. */
void pm_count_priors(pm_arena *arena, const pm_sizes *sizes, pm_priors *priors);

/* Returns a copy of NEST in which the arrays that INPUTS call the same are one; NEST if none are
   (hints.c).
 */
const pm_nest *pm_join_same_arrays(pm_arena *arena, const pm_nest *nest,
                                   const pm_size_inputs *inputs);

/* Returns the array that NAME stands for in the function of INPUT, or 0. */
pm_ref pm_hinted_array(const pm_nest *nest, const pm_size_input *input, const char *name);

#endif
