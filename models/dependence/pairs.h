/* Internal to dependence/: when two references touch the same bytes. */
#ifndef PM_DEPENDENCE_PAIRS_H
#define PM_DEPENDENCE_PAIRS_H

#include "dependence/constraints.h"

/* How the iteration of the second reference compares with that of the first, at one level. */
enum pm_direction { PM_LATER = 1, PM_SAME_ITERATION = 2, PM_EARLIER = 4 };

/* LOW <= SIDES[0] - SIDES[1] <= HIGH, each side with the counters of its own reference. */
typedef struct pm_equation {
  const pm_poly *sides[2];
  double low, high;
} pm_equation;

/* Two references with one base, in the same iteration of the shared levels. */
typedef struct pm_pair {
  const pm_site *sites[2];
  /* They meet only if all equations hold, provided that the conditions do. */
  pm_equation equations[PM_MAX_SUBSCRIPTS];
  uint32_t count;
  pm_conditions conditions;
  pm_knowledge known; /* the equations and the loops' bounds */
} pm_pair;

/* Sets the equations and conditions of PAIR (rows.c). */
void pm_find_equations(pm_pair *pair);

/* Takes from WHOLE an equation for each dimension that the language has a stride for (strides.c).
 */
void pm_split_by_strides(pm_pair *pair, pm_equation *whole);

/* Sets PAIR up for two references; for two whose addresses say nothing, if not COMPARABLE
   (pairs.c). */
void pm_start_pair(pm_pair *pair, pm_dependences *nest, const pm_site *first, const pm_site *second,
                   uint32_t shared, bool comparable);
/* Whether they can meet with the second's iteration in DIRECTION from the first's at LEVEL. */
bool pm_pair_may_p(pm_pair *pair, uint32_t level, enum pm_direction direction);
/* From now on, considers only such meetings. */
void pm_pair_require(pm_pair *pair, uint32_t level, enum pm_direction direction);
/* Returns the second's iteration minus the first's at LEVEL, or NaN if that is not one number. */
double pm_pair_distance(const pm_pair *pair, uint32_t level);

#endif
