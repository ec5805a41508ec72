/* Small systems of linear constraints on integers, and whether they can be met. */
#ifndef PM_DEPENDENCE_LINEAR_H
#define PM_DEPENDENCE_LINEAR_H

#include <stdbool.h>
#include <stdint.h>

/* Constraints past these caps are dropped, which can only add solutions. */
enum { PM_MAX_UNKNOWNS = 31, PM_MAX_CONSTRAINTS = 96 };

/* at[0] + the sum of at[k] x_k is zero, or is not negative. */
typedef struct pm_constraint {
  double at[1 + PM_MAX_UNKNOWNS];
  bool equation;
} pm_constraint;

typedef struct pm_system {
  uint32_t unknowns, count;
  pm_constraint rows[PM_MAX_CONSTRAINTS];
} pm_system;

void pm_constrain(pm_system *system, const pm_constraint *row);

/* Returns false only if no integers meet all constraints. */
bool pm_solvable_p(const pm_system *system);

#endif
