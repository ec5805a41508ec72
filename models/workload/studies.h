/* The studies of a function: the one place where a stored nest is analysed, when it is first asked
   about.  They serve for any machine, and for all inputs that call the same arrays the same. */
#ifndef PM_WORKLOAD_STUDIES_H
#define PM_WORKLOAD_STUDIES_H

#include "ir/facts.h"
#include "workload/given/inputs.h"

typedef struct pm_studies {
  pm_arena *arena; /* for them and all that they find */
  const pm_function *function;
  const pm_inputs *inputs;
  struct pm_study **by_nest; /* NULL until asked for */
} pm_studies;

pm_studies *pm_start_studies(pm_arena *arena, const pm_function *function, const pm_inputs *inputs);
/* Returns the study of NEST, one of the function's. */
struct pm_study *pm_study_of(pm_studies *studies, const pm_nest *nest);

/* Returns a new study of NEST, such as a changed copy, with the arrays that INPUTS call the same
   joined. */
struct pm_study *pm_study_given(pm_arena *arena, const pm_nest *nest, const pm_inputs *inputs);

#endif
