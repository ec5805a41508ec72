/* Internal to advice/: whether the loops around an innermost one may run in another order. */
#ifndef PM_ADVICE_BAND_H
#define PM_ADVICE_BAND_H

#include "advice/subject.h"
#include "advice/variant.h"

/* The loops around the subject's, and it, that are always entered, and counted by sizes and each
   other's counters. */
typedef struct pm_band {
  uint32_t loops[PM_MAX_DEPTH]; /* the subject's first, and then outwards */
  uint32_t count;
  /* For each of them, the levels with each of whose iterations it starts one step later. */
  pm_levels follows[PM_MAX_DEPTH];
  uint32_t rectangular; /* so many of the first have bounds that are independent */
} pm_band;

pm_band pm_band_of(const pm_subject *subject);

/* Returns a variant of the subject whose strides are those along the variables of the source: in
   for (j = i; ...), a step of i then leaves j as it is. */
pm_variant *pm_vary_band(pm_arena *arena, const pm_subject *subject, const pm_band *band);
/* Returns what to add to an advice that reorders the loops of BAND from TOP inwards. */
const char *pm_bounds_words(const pm_band *band, uint32_t top);

/* Returns the iterations of the other loops within TOP, and of the loops that have stores of their
   own beside the subject's, for each of the subject's iterations. */
double pm_work_beside(const pm_subject *subject, uint32_t top);

typedef enum pm_reordering {
  PM_SWAP_ENDS, /* TOP and the subject's loop change places */
  PM_ANY_ORDER, /* as blocking needs */
} pm_reordering;

/* Whether the band from TOP may be reordered so.  If it may, adds the conditions to OUT. */
bool pm_may_reorder_p(const pm_subject *subject, uint32_t top, pm_reordering how, pm_proposal *out);

/* Whether REDUCTIONS has one in a floating-point variable or array. */
bool pm_real_reduction_p(const pm_nest *nest, const pm_parallelism *reductions);

#endif
