/* Arithmetic on polynomials that turns a distance in bytes into one in cells. */
#ifndef PM_ANALYSIS_FORMULAS_H
#define PM_ANALYSIS_FORMULAS_H

#include "analysis/analysis.h"

/* Returns the quotient of *DIVIDEND and DIVISOR, and leaves the remainder in *DIVIDEND.  A constant
   divisor leaves the remainder that is nearest to zero. */
const pm_poly *pm_poly_divide(pm_algebra *algebra, const pm_poly **dividend,
                              const pm_poly *divisor);

/* Returns the terms of POLY that change along one of LEVELS. */
const pm_poly *pm_poly_moving_part(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);

/* Returns POLY away from the edges of a grid: each minimum, maximum or choice that changes along
   LEVELS is replaced by the operand that does. */
const pm_poly *pm_poly_interior(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);

/* Returns POLY with each choice that changes along LEVELS written as its value away from the edges,
   plus a difference times a comparison that holds at the edge. */
const pm_poly *pm_poly_open_choices(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);

/* Returns POLY as if all arrays that are tables of rows had their rows equally far apart. */
const pm_poly *pm_poly_share_pitches(pm_algebra *algebra, const pm_poly *poly);

#endif
