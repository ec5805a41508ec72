/* The terms of polynomials, one at a time. */
#ifndef PM_ANALYSIS_TERMS_H
#define PM_ANALYSIS_TERMS_H

#include "analysis/poly.h"

pm_levels pm_term_levels(const pm_algebra *algebra, const pm_term *term);
uint32_t pm_term_degree(const pm_term *term);
const pm_poly *pm_poly_of_term(pm_algebra *algebra, const pm_term *term);
/* Returns the first term of the highest degree; POLY must have one. */
const pm_term *pm_leading_term(const pm_poly *poly);
/* Returns the terms of POLY that change along none of LEVELS. */
const pm_poly *pm_fixed_part(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);
/* Returns POLY with every atom a large size, to rank polynomials by. */
double pm_rough_size(const pm_poly *poly);
/* Whether TERM goes from row to row of a table of pointers. */
bool pm_by_rows_p(const pm_algebra *algebra, const pm_term *term);

#endif
