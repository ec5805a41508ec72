/* Internal to dependence/: bounds on polynomials, and their division. */
#ifndef PM_DEPENDENCE_RANGES_H
#define PM_DEPENDENCE_RANGES_H

#include "dependence/references.h"

/* Returns the values that the counter of LEVEL, in or around LOOP, never exceeds; NULL ends them.
 */
const pm_poly *const *pm_limits_of(const pm_dependences *nest, uint32_t loop, uint32_t level);

/* Returns a bound on POLY from above (SIGN 1) or below (-1) over the levels from KEPT on, around
   and of LOOP; or NULL.  It holds if the polynomials added to NEEDS are not negative; without
   NEEDS, only bounds that always hold are found. */
const pm_poly *pm_extreme(pm_dependences *nest, const pm_poly *poly, uint32_t loop, uint32_t kept,
                          double sign, pm_conditions *needs);

pm_levels pm_term_levels(const pm_algebra *algebra, const pm_term *term);
uint32_t pm_term_degree(const pm_term *term);
const pm_poly *pm_poly_of_term(pm_algebra *algebra, const pm_term *term);
/* Returns the first term of the highest degree; POLY must have one. */
const pm_term *pm_leading_term(const pm_poly *poly);
/* Returns the terms of POLY that change along none of LEVELS. */
const pm_poly *pm_fixed_part(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);
/* Returns POLY with every atom a large size, to rank polynomials by. */
double pm_rough_size(const pm_poly *poly);

/* Returns a whole quotient of POLY by PITCH that leaves a small *REMAINDER. */
const pm_poly *pm_divide(pm_algebra *algebra, const pm_poly *poly, const pm_poly *pitch,
                         const pm_poly **remainder);

/* Whether ATOM is a dimension of a Fortran array, or a stride from its descriptor. */
bool pm_declared_stride_p(const pm_atom *atom);

typedef struct pm_strides {
  const pm_poly *at[2 * PM_MAX_SUBSCRIPTS];
  uint32_t count;
} pm_strides;

/* Adds to STRIDES what the changing parts of POLY are multiplied by, made positive.  The list stays
   in order, the likely outermost dimension first. */
void pm_add_strides(pm_algebra *algebra, const pm_poly *poly, pm_strides *strides);
void pm_add_stride(pm_algebra *algebra, const pm_poly *stride, pm_strides *strides);

#endif
