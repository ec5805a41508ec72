/* From a distance in bytes to subscripts. */
#ifndef PM_ANALYSIS_SUBSCRIPTS_H
#define PM_ANALYSIS_SUBSCRIPTS_H

#include "analysis/terms.h"

enum { PM_MAX_SUBSCRIPTS = 8 };

/* Returns the whole quotient of *DIVIDEND and DIVISOR that leaves the remainder nearest to zero,
   and leaves that in *DIVIDEND.  For a divisor of 0 it is 0. */
const pm_poly *pm_poly_divide(pm_algebra *algebra, const pm_poly **dividend,
                              const pm_poly *divisor);

typedef struct pm_strides {
  const pm_poly *at[2 * PM_MAX_SUBSCRIPTS];
  uint32_t count;
} pm_strides;

/* Adds to STRIDES what the changing parts of POLY are multiplied by, made positive.  The list stays
   in order, the likely outermost dimension first. */
void pm_add_strides(pm_algebra *algebra, const pm_poly *poly, pm_strides *strides);
void pm_add_stride(pm_algebra *algebra, const pm_poly *stride, pm_strides *strides);

/* Sets the SUBSCRIPTS that make up BYTES in an array with COUNT STRIDES, which may be in any order.
   Returns the bytes that are left. */
const pm_poly *pm_find_subscripts(pm_algebra *algebra, const pm_poly *bytes, uint32_t count,
                                  const pm_poly *const *strides, const pm_poly **subscripts);

#endif
