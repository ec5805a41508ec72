/* Internal to explain/. */
#ifndef PM_EXPLAIN_SUBJECT_H
#define PM_EXPLAIN_SUBJECT_H

#include "cpu/nest.h"
#include "explain/explain.h"

/* Returns a model of SUBJECT's nest in ARENA, ready for pm_model_run_cases. */
pm_model pm_model_for(pm_arena *arena, const pm_explained *subject);

#endif
