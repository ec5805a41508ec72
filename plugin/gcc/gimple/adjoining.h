/* Finds the nests that could be fused, as far as their facts alone cannot show it. */
#ifndef PM_GCC_GIMPLE_ADJOINING_H
#define PM_GCC_GIMPLE_ADJOINING_H

#include "gcc/common/body.h"

/* Whether SECOND starts where FIRST ends, with no branch, store or call between them, and uses no
   value that FIRST computes. */
bool pm_adjoins_p(const pm_body *first, const pm_body *second);

#endif
