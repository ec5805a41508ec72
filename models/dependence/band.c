/* Goes outwards from a loop for as long as the bounds allow another order.  Inside i < n, the loop
   j < m is rectangular; j = i; j < n is triangular, and follows i; and j < 2 * i ends the band.  A
   triangular loop's bounds move by one step at a time, its start forwards only. */
#include "dependence/band.h"

#include <math.h>

enum { MAX_TEST_DEPTH = 4 };

bool pm_regular_loop_p(const pm_analysis *analysis, uint32_t loop) {
  const pm_loop_info *info = &analysis->loops[loop];
  return info->trips && !info->trips->irregular && !info->early_exit && !info->wheels &&
         !(analysis->nest->loops.at[loop].flags & (PM_LOOP_SYNTHETIC | PM_LOOP_IRREDUCIBLE));
}

/* Returns what POLY gains with an iteration of LEVEL; NaN if that is not a constant. */
static double slope_of(pm_algebra *algebra, const pm_poly *poly, uint32_t level) {
  return pm_number_of(pm_poly_slope(algebra, poly, level, NULL));
}

/* Returns the named variable of LOOP that the test REF is about, or 0. */
static pm_ref tested_variable(pm_values *values, uint32_t loop, pm_ref ref, int depth) {
  const pm_analysis *analysis = values->analysis;
  const pm_node *node = &analysis->nest->nodes.at[ref];
  if (pm_loop_of(analysis, ref) != (int)loop || node->op == PM_OP_LOAD || depth > MAX_TEST_DEPTH)
    return 0;
  if (node->op == PM_OP_PHI)
    return node->name && pm_induction_phi_p(values, ref) ? ref : 0;
  pm_ref found = tested_variable(values, loop, node->a, depth + 1);
  return found ? found : tested_variable(values, loop, node->b, depth + 1);
}

/* Fortran and OpenMP may count in a variable of their own, beside the source's. */
pm_ref pm_loop_variable_in(pm_values *values, uint32_t loop) {
  const pm_analysis *analysis = values->analysis;
  pm_ref first = 0;
  PM_EACH_NODE(ref, analysis->nest->loops.at[loop]) {
    const pm_node *node = &analysis->nest->nodes.at[ref];
    pm_ref own =
        node->op == PM_OP_EXIT || node->op == PM_OP_PHI ? tested_variable(values, loop, ref, 0) : 0;
    if (own && node->op == PM_OP_EXIT)
      return own;
    first = first ? first : own;
  }
  return first;
}

double pm_growth_of(pm_values *values, uint32_t loop, uint32_t level) {
  return slope_of(values->algebra, values->analysis->loops[loop].trips, level);
}

double pm_shift_of(pm_values *values, uint32_t loop, uint32_t level) {
  const pm_analysis *analysis = values->analysis;
  pm_ref variable = pm_loop_variable_in(values, loop);
  if (!variable || PM_TYPE_KIND(analysis->nest->nodes.at[variable].type) == PM_POINTER)
    return 0;
  const pm_poly *value = pm_value_in(values, variable, (int)loop);
  double own = slope_of(values->algebra, value, level);
  return own == 0 ? 0 : own / slope_of(values->algebra, value, analysis->loops[loop].level);
}

/* Adds TOP to BAND, unless the bounds of a loop in it move with TOP otherwise than in a triangle.
 */
static bool extend(pm_values *values, pm_band *band, uint32_t top) {
  const pm_analysis *analysis = values->analysis;
  uint32_t level = analysis->loops[top].level;
  pm_band wider = *band;
  bool rectangular = band->rectangular == band->count;
  for (uint32_t i = 0; i < band->count; i++) {
    double growth = pm_growth_of(values, band->loops[i], level);
    double shift = pm_shift_of(values, band->loops[i], level);
    if (growth == 0 ? shift < 0 : fabs(growth) != 1 || (shift != 0 && shift != 1))
      return false;
    wider.follows[i] |= (pm_levels)(shift == 1) << level;
    rectangular &= growth == 0 && shift == 0;
  }
  wider.loops[wider.count++] = top;
  wider.rectangular += rectangular;
  *band = wider;
  return true;
}

pm_band pm_band_in(pm_values *values, uint32_t loop) {
  const pm_analysis *analysis = values->analysis;
  pm_band band = {.loops = {loop}, .count = 1, .rectangular = 1};
  for (uint32_t top = loop;
       pm_regular_loop_p(analysis, top) && !analysis->nest->loops.at[top].guard;) {
    int parent = analysis->loops[top].parent;
    if (parent < 0 || !pm_regular_loop_p(analysis, (uint32_t)parent) ||
        !extend(values, &band, (uint32_t)parent))
      break;
    top = (uint32_t)parent;
  }
  return band;
}
