/* Holds what is always true of a nest, so that it is worked out once for all sizes, machines and
   askers, and only if somebody asks.  What it hands out is read only. */
#ifndef PM_DEPENDENCE_STUDY_H
#define PM_DEPENDENCE_STUDY_H

#include "dependence/dependence.h"

typedef struct pm_study {
  pm_arena *arena; /* for what follows */
  const pm_nest *nest;
  /* NULL until they are asked for. */
  const pm_analysis *estimate;
  const pm_dependences *dependences;
} pm_study;

/* For both, the nest must have nodes. */
static inline const pm_analysis *pm_estimate_of(pm_study *study) {
  if (!study->estimate)
    study->estimate = pm_analyse(study->arena, study->nest);
  return study->estimate;
}

/* Returns the caller's own means to ask about dependences.  Its answers live in ARENA. */
pm_dependences *pm_dependences_in(pm_arena *arena, pm_study *study);

#endif
