/* Internal to advice/: what the kinds that reorder loops share. */
#ifndef PM_ADVICE_KINDS_BAND_H
#define PM_ADVICE_KINDS_BAND_H

#include "advice/change/subject.h"
#include "dependence/band.h"

/* Returns a variant of the subject whose strides are those along the variables of the source: in
   for (j = i; ...), a step of i then leaves j as it is. */
pm_variant *pm_vary_band(pm_arena *arena, const pm_subject *subject, const pm_band *band);
/* Returns what to add to an advice that reorders the loops of BAND from TOP inwards. */
const char *pm_bounds_words(const pm_band *band, uint32_t top);

/* Returns the iterations of the other loops within TOP, and of the loops that have stores of their
   own beside the subject's, for each of the subject's iterations. */
double pm_work_beside(const pm_subject *subject, uint32_t top);

/* Returns the cycles of LOOP, inner loops included, in a run of the nest. */
double pm_cycles_within(const pm_subject *subject, uint32_t loop);
/* Returns the cycles of the subject's iteration if it waited half as long for its data.  How well
   the prefetchers follow a walk across rows is what the models know least. */
double pm_lucky_cycles(const pm_subject *subject);

/* Adds what a legal order asks of the user to OUT. */
void pm_state_legality(const pm_subject *subject, const pm_legality *legality, pm_proposal *out);
/* Whether the band from TOP may be reordered so.  If it may, adds the conditions to OUT. */
bool pm_may_reorder_p(const pm_subject *subject, uint32_t top, pm_reordering how, pm_proposal *out);

#endif
