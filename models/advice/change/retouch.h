/* Internal to advice/: changes to GCC's own instructions, for a body that cannot be assembled. */
#ifndef PM_ADVICE_CHANGE_RETOUCH_H
#define PM_ADVICE_CHANGE_RETOUCH_H

#include "advice/change/subject.h"

/* Returns the cycles of an iteration if the loop had COUNT chains in place of each one. */
double pm_cycles_with_chains(const pm_subject *subject, uint32_t count);

/* Returns the name of the function that does for floats what NAME does for doubles, or NULL if the
   machine knows none. */
const char *pm_float_function(const pm_subject *subject, const char *name);
/* Returns the cycles of an iteration if all the loop's doubles were floats; NaN for vector code. */
double pm_cycles_in_floats(const pm_subject *subject);

#endif
