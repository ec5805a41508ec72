/* Internal to advice/: what the kinds that reorder loops share. */
#ifndef PM_ADVICE_KINDS_BAND_H
#define PM_ADVICE_KINDS_BAND_H

#include "advice/change/subject.h"
#include "dependence/band.h"

/* Makes STRIDES, of an access in LOOP, those along the source's variables from TOP inwards: in
   for (j = i; ...), a step of i then leaves j as it is. */
void pm_follow_variables(pm_values *values, uint32_t top, uint32_t loop, double *strides);
/* Returns a variant of LOOP, in the subject's nest, that has such strides. */
pm_variant *pm_vary_upright(pm_arena *arena, const pm_subject *subject, uint32_t top,
                            uint32_t loop);
/* Returns the cycles of the innermost LOOP that a new order within TOP is compared with.  A speedup
   is to owe nothing to the way in which a triangle is described, so they are no more than those of
   that variant.  Nor is it to rest on page walks adding to the transfers, since the two may
   overlap.
 */
double pm_cycles_to_beat(const pm_subject *subject, uint32_t top, uint32_t loop);
/* Returns what to add to an advice that reorders the loops of BAND from TOP inwards. */
const char *pm_bounds_words(const pm_band *band, uint32_t top);

/* Returns the iterations of the other loops within TOP, and of the loops that have stores of their
   own beside the subject's, for each of the subject's iterations. */
double pm_work_beside(const pm_subject *subject, uint32_t top);

/* Returns the cycles of LOOP, inner loops included, in a run of the nest. */
double pm_cycles_within(const pm_subject *subject, uint32_t loop);
/* Returns the cycles of VARIANT if entering its loop, and its remainder, cost twice as much.  Those
   are taken over from the old loop, as GCC's code around the new one is not known. */
double pm_cycles_at_worst(const pm_variant *variant);

/* Adds what a legal order asks of the user to OUT. */
void pm_state_legality(const pm_subject *subject, const pm_legality *legality, pm_proposal *out);
/* Whether the band from TOP may be reordered so.  If it may, adds the conditions to OUT. */
bool pm_may_reorder_p(const pm_subject *subject, uint32_t top, pm_reordering how, pm_proposal *out);

#endif
