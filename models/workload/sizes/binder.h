/* Internal to sizes.c and assumptions.c: the sizes of a nest while they are being bound. */
#ifndef PM_WORKLOAD_SIZES_BINDER_H
#define PM_WORKLOAD_SIZES_BINDER_H

#include "workload/sizes/sizes.h"

enum { PM_TILE = 32 }; /* a size that is the step of one loop and the length of another */

typedef struct pm_binder {
  pm_arena *arena;
  const pm_analysis *analysis;
  const pm_algebra *algebra;
  pm_sizes sizes;
  double line_bytes;
  pm_indices *growing; /* by loop: the symbols that its trip count grows with */
} pm_binder;

/* Returns the symbols in POLY, which may be NULL. */
pm_indices pm_symbols_in(const pm_binder *b, const pm_poly *poly);
bool pm_unset_p(const pm_binder *b, uint32_t symbol);
/* Returns a symbol without a value that the trip count of LOOP grows with, or 0. */
uint32_t pm_first_unset(const pm_binder *b, uint32_t loop);
/* Whether LOOP has a formula for its trips that needs nothing but sizes. */
bool pm_counted_p(const pm_binder *b, uint32_t loop);
double pm_own_trips(const pm_binder *b, uint32_t loop);

/* Sets the symbols that follow from DERIVED (derive.c). */
void pm_derive_symbols(pm_binder *b, const pm_derived *derived);

/* Gives a few trips to the loops over boundaries and remainders. */
void pm_assume_short_loops(pm_binder *b);
/* Sets all that is still unknown, so that the data amounts to LARGE_BYTES. */
void pm_assume_the_rest(pm_binder *b, double large_bytes);

#endif
