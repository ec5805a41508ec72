/* Internal to dependence/: bounds on polynomials. */
#ifndef PM_DEPENDENCE_RANGES_H
#define PM_DEPENDENCE_RANGES_H

#include "dependence/references.h"

/* Returns the values that the counter of LEVEL never exceeds at the node REF; NULL ends them
   (limits.c). */
const pm_poly *const *pm_limits_of(const pm_dependences *nest, pm_ref ref, uint32_t level);

/* Returns a bound on POLY from above (SIGN 1) or below (-1) over the levels from KEPT on, at the
   node REF; or NULL.  It holds if the polynomials added to NEEDS are not negative; without
   NEEDS, only bounds that always hold are found. */
const pm_poly *pm_extreme(pm_dependences *nest, const pm_poly *poly, pm_ref ref, uint32_t kept,
                          double sign, pm_conditions *needs);

/* Returns POLY with the lone atom of its TERM replaced by VALUE. */
const pm_poly *pm_replace_atom(pm_algebra *algebra, const pm_poly *poly, const pm_term *term,
                               const pm_poly *value);

/* What all references to an array tell of its rows. */
typedef struct pm_row_hints {
  pm_strides strides;
  /* The pitch of rows that are only ever picked by constants, as in p[2 * s + i] and p[3 * s + i].
     A single offset, as in a[i + k], is no sign of rows. */
  pm_strides offsets;
} pm_row_hints;

/* Sets `hints` and `row_pitches` (rows.c). */
void pm_find_row_hints(pm_dependences *nest);

#endif
