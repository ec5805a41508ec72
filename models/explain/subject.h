/* Internal to explain/. */
#ifndef PM_EXPLAIN_SUBJECT_H
#define PM_EXPLAIN_SUBJECT_H

#include "cpu/model.h"
#include "explain/explain.h"

/* Runs the models over the nest of SUBJECT, in ARENA, with INPUTS in place of its own. */
pm_model pm_model_subject(pm_arena *arena, const pm_subject *subject, const pm_inputs *inputs);

#endif
