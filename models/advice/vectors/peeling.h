/* Internal to advice/vectors/: what -O3 does to a short loop. */
#ifndef PM_ADVICE_VECTORS_PEELING_H
#define PM_ADVICE_VECTORS_PEELING_H

#include "advice/change/recode.h"

/* Sets *OUTER to the loop that the subject would be unrolled into, with scalar code.  Returns the
   speedup of all within that loop; 0 if the subject would stay a loop. */
double pm_peel(const pm_subject *subject, pm_subject *outer);

#endif
