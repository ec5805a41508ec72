/* The loops around an innermost one whose bounds allow another order. */
#ifndef PM_DEPENDENCE_BAND_H
#define PM_DEPENDENCE_BAND_H

#include "analysis/values.h"

/* They are always entered, and counted by sizes and each other's counters. */
typedef struct pm_band {
  uint32_t loops[PM_MAX_DEPTH]; /* the innermost first, and then outwards */
  uint32_t count;
  /* For each of them, the levels with each of whose iterations it starts one step later. */
  pm_levels follows[PM_MAX_DEPTH];
  uint32_t rectangular; /* so many of the first have bounds that are independent */
} pm_band;

/* Returns the band of LOOP.  From an estimate, it says what to price; pm_may_reorder has the proof.
 */
pm_band pm_band_in(pm_values *values, uint32_t loop);

/* Whether LOOP is written in the source, and counted by sizes and outer counters alone. */
bool pm_regular_loop_p(const pm_analysis *analysis, uint32_t loop);
/* Return how many more trips such a LOOP has with an iteration of LEVEL, and by how many of its
   steps it starts later; NaN if that is not one number. */
double pm_growth_of(pm_values *values, uint32_t loop, uint32_t level);
double pm_shift_of(pm_values *values, uint32_t loop, uint32_t level);

/* Returns the PHI of the variable that the source counts LOOP with, or 0. */
pm_ref pm_loop_variable_in(pm_values *values, uint32_t loop);

#endif
