/* What calls and stores may do to memory. */
#ifndef PM_ANALYSIS_EFFECTS_H
#define PM_ANALYSIS_EFFECTS_H

#include "analysis/values.h"
#include "ir/calls.h"

/* Whether the language lets the accesses FIRST and SECOND meet, going by their types. */
bool pm_types_alias_p(const pm_node *first, const pm_node *second);

/* Whether one of the nodes from FIRST up to END stores to MEMVAR (memvars.c). */
bool pm_stores_between_p(const pm_nest *nest, uint32_t memvar, pm_ref first, pm_ref end);

/* Whether the pointer SYMBOL may be SOURCE, or an offset from it.  DEPTH starts at 0. */
bool pm_derived_p(const pm_nest *nest, pm_ref symbol, pm_ref source, int depth);

#endif
