/* What ties a nest to the rest of its function.  LOWERER has just read the nest BODY. */
#ifndef PM_GCC_GIMPLE_SURROUNDINGS_H
#define PM_GCC_GIMPLE_SURROUNDINGS_H

#include "gcc/common/body.h"
#include "gcc/gimple/lower.h"

/* Sets pm_nest.results.  EXITS has the EXIT node of each exit of BODY. */
void pm_record_results(pm_arena *arena, pm_lowerer *lowerer, const pm_body *body,
                       const pm_ref *exits);

/* Sets pm_nest.entered. */
void pm_record_entry_test(pm_lowerer *lowerer, const pm_body *body);

#endif
