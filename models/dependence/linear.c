/* Fourier-Motzkin elimination, with each row divided by the common divisor of its coefficients and
   rounded, as in the first stage of Pugh's Omega test (1991).  So 2x = 2y + 1 has no solution, and
   neither has 1 <= 3x <= 2.  Some systems that have only fractional solutions still pass. */
#include "dependence/linear.h"

#include "base/number.h"

#include <math.h>

static const double largest_exact = 0x1p50;
static const double tolerance = 1e-6; /* for rows with fractions in them */

void pm_constrain(pm_system *system, const pm_constraint *row) {
  if (system->count < PM_MAX_CONSTRAINTS)
    system->rows[system->count++] = *row;
}

/* Adds ROW in its lowest terms, unless it says nothing.  Returns false if it cannot hold. */
static bool add_reduced(pm_system *system, pm_constraint *row) {
  double divisor = 0;
  bool whole = true;
  for (uint32_t k = 0; k <= system->unknowns; k++) {
    double size = fabs(row->at[k]);
    if (!(size < largest_exact))
      return true;
    whole &= size == floor(size);
    if (k && size != 0 && divisor != 1)
      divisor = whole && divisor != 0 ? pm_common_divisor(divisor, size) : size;
  }
  if (divisor == 0)
    return row->equation ? fabs(row->at[0]) < tolerance : row->at[0] > -tolerance;
  if (whole && divisor != 1) {
    if (row->equation && fmod(row->at[0], divisor) != 0)
      return false;
    for (uint32_t k = 0; k <= system->unknowns; k++)
      row->at[k] = floor(row->at[k] / divisor);
  }
  pm_constrain(system, row);
  return true;
}

/* Adds the combination of ROW and PIVOT that lacks UNKNOWN. */
static bool add_combined(pm_system *system, const pm_constraint *row, const pm_constraint *pivot,
                         uint32_t unknown) {
  pm_constraint sum = {.equation = row->equation};
  double own = fabs(pivot->at[unknown]);
  double other = pivot->at[unknown] > 0 ? -row->at[unknown] : row->at[unknown];
  for (uint32_t k = 0; k <= system->unknowns; k++) {
    double left = own * row->at[k];
    if (!(fabs(left) < largest_exact))
      return true;
    sum.at[k] = left + other * pivot->at[k];
    if (fabs(sum.at[k]) < tolerance * tolerance)
      sum.at[k] = 0;
  }
  sum.at[unknown] = 0;
  return add_reduced(system, &sum);
}

/* Returns the equation with the smallest coefficient, and that unknown; or NULL. */
static const pm_constraint *best_equation(const pm_system *system, uint32_t *unknown) {
  const pm_constraint *best = NULL;
  for (const pm_constraint *row = system->rows; row < system->rows + system->count; row++)
    for (uint32_t k = 1; row->equation && k <= system->unknowns; k++)
      if (row->at[k] != 0 && (!best || fabs(row->at[k]) < fabs(best->at[*unknown]))) {
        best = row;
        *unknown = k;
      }
  return best;
}

/* Returns the unknown whose elimination adds the fewest rows. */
static uint32_t cheapest_unknown(const pm_system *system) {
  uint32_t best = 0;
  uint32_t least = UINT32_MAX;
  for (uint32_t k = 1; k <= system->unknowns; k++) {
    uint32_t above = 0;
    uint32_t below = 0;
    for (uint32_t r = 0; r < system->count; r++) {
      above += system->rows[r].at[k] > 0;
      below += system->rows[r].at[k] < 0;
    }
    if (above + below && above * below < least) {
      least = above * below;
      best = k;
    }
  }
  return best;
}

/* Sets NEXT to SYSTEM without one of its unknowns.  Returns false on a contradiction. */
static bool eliminate(const pm_system *system, pm_system *next) {
  uint32_t unknown = 0;
  const pm_constraint *equation = best_equation(system, &unknown);
  const pm_constraint *end = system->rows + system->count;
  unknown = equation ? unknown : cheapest_unknown(system);
  next->count = 0;
  for (const pm_constraint *row = system->rows; row < end; row++)
    if (row->at[unknown] == 0)
      pm_constrain(next, row);
  for (const pm_constraint *row = system->rows; row < end; row++) {
    if (row->at[unknown] == 0 || row == equation)
      continue;
    if (equation && !add_combined(next, row, equation, unknown))
      return false;
    for (const pm_constraint *other = system->rows; !equation && other < end; other++)
      if (row->at[unknown] > 0 && other->at[unknown] < 0 &&
          !add_combined(next, row, other, unknown))
        return false;
  }
  return true;
}

bool pm_solvable_p(const pm_system *system) {
  pm_system work[2];
  work[0].unknowns = work[1].unknowns = system->unknowns;
  work[0].count = 0;
  for (uint32_t r = 0; r < system->count; r++) {
    pm_constraint row = system->rows[r];
    if (!add_reduced(&work[0], &row))
      return false;
  }
  for (uint32_t round = 0; round < system->unknowns && work[round & 1].count; round++)
    if (!eliminate(&work[round & 1], &work[~round & 1]))
      return false;
  return true;
}
