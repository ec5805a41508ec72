/* Turns the subscripts of two references into linear constraints, and asks in which iterations they
   can meet.  For a[i][j] against a[i - 1][j + 1] these are I0 = I0' - 1 and I1 = I1' + 1, with the
   bounds of the loops: the second comes 1 later at level 0, and 1 earlier at level 1. */
#include "dependence/pairs.h"

#include "base/number.h"

#include <math.h>

static const pm_poly *row_of(pm_algebra *algebra, const pm_site *site, const pm_declared *row) {
  return pm_poly_add(algebra, site->reference.address, -row->element_bytes, row->index);
}

/* Whether the length of ROW, which SIDE subscripts, tells it from another row or member.  It is not
   believed as a limit on the subscripts of one row: programs declare x(3, 1), or go through all of
   a matrix as a[0][k].  Fortran has rows only in the members of its types. */
static bool parts_rows_p(const pm_pair *pair, int side, const pm_declared *row) {
  pm_algebra *algebra = pair->known.nest->algebra;
  const pm_poly *own = row_of(algebra, pair->sites[side], row);
  bool fixed = !(own->varies >> pair->known.shared);
  bool member = false;
  PM_EACH(other, pair->sites[!side]->declared) {
    double gap;
    if (!fixed || !pm_poly_apart_p(own, row_of(algebra, pair->sites[!side], other), &gap))
      continue;
    if (other->element_bytes == row->element_bytes &&
        fabs(gap) < pm_min(row->elements, other->elements) * row->element_bytes)
      return false;
    member = true;
  }
  return member || !pair->known.nest->nest->fortran;
}

static void bound_side(pm_pair *pair, int side) {
  pm_know_reached(&pair->known, pair->sites[side]->reference.node, side);
  PM_EACH(declared, pair->sites[side]->declared) {
    pm_constraint row = {0};
    if (parts_rows_p(pair, side, declared) &&
        pm_add_to_row(&pair->known, &row, declared->index, side, 1))
      pm_confine(&pair->known, row, 0, declared->elements - 1);
  }
}

void pm_start_pair(pm_pair *pair, pm_dependences *nest, const pm_site *first, const pm_site *second,
                   uint32_t shared, bool comparable) {
  pm_knowledge *known = &pair->known;
  pm_know_nothing(known, nest, shared, false);
  pair->sites[0] = first;
  pair->sites[1] = second;
  pair->count = 0;
  pair->conditions = (pm_conditions){0};
  if (comparable)
    pm_find_equations(pair);
  for (const pm_equation *each = pair->equations; each < pair->equations + pair->count; each++) {
    pm_constraint row = {0};
    if (pm_add_to_row(known, &row, each->sides[0], 0, 1) &&
        pm_add_to_row(known, &row, each->sides[1], 1, -1))
      pm_confine(known, row, each->low, each->high);
  }
  for (int side = 0; side < 2 && comparable; side++)
    bound_side(pair, side);
}

/* Returns false if the constraint cannot be made. */
static bool direction_row(pm_pair *pair, uint32_t level, enum pm_direction direction,
                          pm_constraint *row) {
  const pm_poly *counter = pm_poly_counter(pair->known.nest->algebra, level);
  double sign = direction == PM_EARLIER ? -1 : 1;
  *row = (pm_constraint){{direction == PM_SAME_ITERATION ? 0 : -1}, direction == PM_SAME_ITERATION};
  return pm_add_to_row(&pair->known, row, counter, 1, sign) &&
         pm_add_to_row(&pair->known, row, counter, 0, -sign);
}

void pm_pair_require(pm_pair *pair, uint32_t level, enum pm_direction direction) {
  pm_constraint row;
  if (direction_row(pair, level, direction, &row))
    pm_constrain(&pair->known.system, &row);
}

bool pm_pair_may_p(pm_pair *pair, uint32_t level, enum pm_direction direction) {
  pm_system *system = &pair->known.system;
  pm_constraint row;
  if (!direction_row(pair, level, direction, &row))
    return true;
  uint32_t count = system->count;
  pm_constrain(system, &row);
  bool may = pm_solvable_p(system);
  system->count = count;
  return may;
}

double pm_pair_distance(const pm_pair *pair, uint32_t level) {
  for (const pm_equation *each = pair->equations; each < pair->equations + pair->count; each++) {
    double starts[2];
    double steps[2];
    for (int side = 0; side < 2; side++) {
      const pm_poly *rest = NULL;
      steps[side] =
          pm_number_of(pm_poly_slope(pair->known.nest->algebra, each->sides[side], level, &rest));
      starts[side] = pm_number_of(rest);
    }
    if (steps[0] != steps[1] || steps[0] == 0 || isnan(starts[0] - starts[1]))
      continue;
    double one = (starts[0] - starts[1] - each->high) / steps[0];
    double other = (starts[0] - starts[1] - each->low) / steps[0];
    if (ceil(pm_min(one, other)) == floor(pm_max(one, other)))
      return floor(pm_max(one, other)) + 0.0;
  }
  return NAN;
}
