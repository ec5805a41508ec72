/* The problem that the user's sizes make of recorded runs. */
#ifndef PM_WORKLOAD_GIVEN_RUNS_H
#define PM_WORKLOAD_GIVEN_RUNS_H

#include "recorded/fit.h"
#include "workload/given/input.h"

/* SIZES have a number each.  USED, if not NULL, says which of them decide anything.  RANKS may be 0.
   Returns NULL if no run is in use. */
const pm_problem *pm_problem_for(pm_arena *arena, const pm_recording *recording,
                                 const pm_size_inputs *sizes, const bool *used, uint32_t ranks);

/* Returns SIZES, and after them the parameters of PROBLEM, which may be NULL, that they lack. */
pm_size_inputs pm_with_parameters(pm_arena *arena, const pm_size_inputs *sizes,
                                  const pm_problem *problem);

#endif
