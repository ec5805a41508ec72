/* Internal to advice/: the time of a nest once an outer loop has become the innermost. */
#ifndef PM_ADVICE_KINDS_INWARDS_H
#define PM_ADVICE_KINDS_INWARDS_H

#include "advice/kinds/band.h"
#include "dependence/orders/distribution.h"

/* Whether an access of the subject skips elements, without which no other order needs fewer lines.
 */
bool pm_crosses_lines_p(const pm_subject *subject);
/* Returns the bytes of new lines that an iteration of LOOP needs, if nothing is kept and it runs
   along the variable of ALONG, which is LOOP or around it. */
double pm_bytes_along(const pm_subject *subject, uint32_t loop, uint32_t along);
/* Whether that is less along TOP than along LOOP itself. */
bool pm_walks_across_p(const pm_subject *subject, uint32_t loop, uint32_t top);
/* Whether GCC has left the order of the loops from TOP up to END alone, and
   none is shared among threads. */
bool pm_untouched_p(const pm_subject *subject, uint32_t top, uint32_t end);
/* Returns the loop directly inside TOP that has the subject's. */
uint32_t pm_spine_of(const pm_subject *subject, uint32_t top);

/* Gives the innermost loop of VARIANT, which now runs along TOP, the trips and the code that it
   then has.  With CHECKS, its arrays may overlap.  Returns false if it cannot be priced. */
bool pm_run_along(const pm_subject *subject, pm_variant *variant, uint32_t top, bool checks);

/* Returns the cycles that VARIANT, a loop in a new order, may take longer than the models say. */
double pm_stalls_left(const pm_subject *subject, const pm_variant *variant);

/* Sets the figures of OUT for splitting TOP by PLAN and moving it inwards. */
void pm_price_inwards(const pm_subject *subject, uint32_t top, const pm_distribution *plan,
                      pm_proposal *out);
/* Returns ", making s an array over j" or the like; "" if PLAN needs none. */
const char *pm_array_words(const pm_subject *subject, uint32_t top, const pm_distribution *plan);

#endif
