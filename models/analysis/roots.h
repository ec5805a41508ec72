/* Where an address comes from.  Polynomials name an exchanged pointer by its first value; a root
   tells the variable itself. */
#ifndef PM_ANALYSIS_ROOTS_H
#define PM_ANALYSIS_ROOTS_H

#include "analysis/values.h"

/* Returns the node that the pointer REF is an offset from: a symbol, a variable that its loop
   exchanges, or something computed, such as a choice or a loaded pointer. */
pm_ref pm_pointer_root(const pm_analysis *analysis, pm_ref ref);
/* Likewise for the address of the load or store ACCESS; a row counts as part of its table. */
pm_ref pm_access_root(const pm_analysis *analysis, pm_ref access);

/* Whether the loads or stores A and B, which have one root, are in different members of it. */
bool pm_separate_members_p(const pm_analysis *analysis, pm_ref a, pm_ref b);

/* Sets, for each node of the nest, whether it is a memvar that no subscript or other pointer
   is seen to reach. */
bool *pm_find_variables(pm_arena *arena, const pm_analysis *analysis);

#endif
