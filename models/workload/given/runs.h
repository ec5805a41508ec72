/* The problem that the user's sizes make of recorded runs. */
#ifndef PM_WORKLOAD_GIVEN_RUNS_H
#define PM_WORKLOAD_GIVEN_RUNS_H

#include "workload/given/derived.h"
#include "workload/given/input.h"

/* A size for one function is none of the program's parameters, whatever its name. */
static inline bool pm_gives_parameter_p(const pm_problem *problem, const pm_size_input *size) {
  return !size->function && pm_parameter_p(problem, size->symbol);
}

/* SIZES have a number each.  USED, if not NULL, says which of them decide anything.  RANKS may be
   0. Returns NULL if no run is in use. */
const pm_problem *pm_problem_for(pm_arena *arena, const pm_recording *recording,
                                 const pm_size_inputs *sizes, const bool *used, uint32_t ranks);

/* Returns the warning for loops that are taken alone, where PROBLEM has something `unvaried`. */
const char *pm_unvaried_text(pm_arena *arena, const pm_problem *problem);

/* Returns SIZES, and after them the parameters of PROBLEM, which may be NULL, that they lack. */
pm_size_inputs pm_with_parameters(pm_arena *arena, const pm_size_inputs *sizes,
                                  const pm_problem *problem);

/* A parameter of RECORDING is the program's, and no size of a loop that has its name.  Returns
   SIZES with those for the function PM_NO_FUNCTION, and with numbers for the expressions. */
#define PM_NO_FUNCTION "(the recorded runs)"
pm_size_inputs pm_without_parameters(pm_arena *arena, const pm_size_inputs *sizes,
                                     const pm_recording *recording);

/* ---- alone.c ---- */

typedef struct pm_told_function {
  pm_derived_nests nests;
  /* By nest and loop: its share of the statements of the run, inner loops included; NaN if its
     function has changed too much to tell. */
  double **work;
  pm_bound_sites sites;
} pm_told_function;

/* SKELETON and FACTS are those of the function SYMBOL.  The result lives in ARENA. */
pm_told_function pm_tell_of_function(pm_arena *arena, const pm_problem *problem,
                                     const pm_skeleton *skeleton, const char *symbol,
                                     const pm_function *facts);

#endif
