/* Turns the subscripts of two references into linear constraints.  Each product of atoms is an
   unknown; one that changes along a level which the two do not share is an unknown for each of
   them. So what is not linear is merely unconstrained. */
#include "dependence/subscripts.h"

#include "base/number.h"
#include "dependence/ranges.h"

#include <math.h>

static bool add_poly(pm_pair *pair, pm_constraint *row, const pm_poly *poly, int side,
                     double scale);

/* Returns the unknown filed under KEY, or 0 if there is no room; sets *FRESH if it is new. */
static uint32_t unknown_of(pm_pair *pair, uint64_t key, bool *fresh) {
  uint32_t unknown = 1;
  while (unknown <= pair->system.unknowns && pair->unknowns[unknown] != key)
    unknown++;
  *fresh = unknown > pair->system.unknowns;
  if (unknown > PM_MAX_UNKNOWNS)
    return 0;
  pair->unknowns[unknown] = key;
  pair->system.unknowns += *fresh;
  return unknown;
}

/* Requires LOW <= ROW <= HIGH. */
static void confine(pm_pair *pair, pm_constraint row, double low, double high) {
  double divisor = 0;
  for (uint32_t k = 1; k <= pair->system.unknowns; k++)
    if (row.at[k] != floor(row.at[k]) || row.at[0] != floor(row.at[0]))
      divisor = NAN;
    else if (row.at[k] != 0 && !isnan(divisor))
      divisor = pm_common_divisor(divisor != 0 ? divisor : fabs(row.at[k]), fabs(row.at[k]));
  if (divisor > 0) {
    low = ceil((low - row.at[0]) / divisor) * divisor + row.at[0];
    high = floor((high - row.at[0]) / divisor) * divisor + row.at[0];
  }
  row.at[0] -= low;
  row.equation = low == high;
  pm_constrain(&pair->system, &row);
  for (uint32_t k = 0; k <= pair->system.unknowns; k++)
    row.at[k] = -row.at[k];
  row.at[0] += high - low;
  if (!row.equation)
    pm_constrain(&pair->system, &row);
}

/* Adds what is known of the function ATOM, whose value is UNKNOWN. */
static void define(pm_pair *pair, const pm_atom *atom, uint32_t unknown, int side) {
  for (int i = 0; i < 2 && (atom->op == PM_OP_MIN || atom->op == PM_OP_MAX); i++) {
    pm_constraint row = {0};
    row.at[unknown] = atom->op == PM_OP_MAX ? 1 : -1;
    if (add_poly(pair, &row, atom->operands[i], side, -row.at[unknown]))
      pm_constrain(&pair->system, &row);
  }
  double divisor;
  pm_constraint rest = {0};
  if ((atom->op != PM_OP_DIV && atom->op != PM_OP_MOD) ||
      !pm_poly_constant_p(atom->operands[1], &divisor) || divisor < 1 ||
      !add_poly(pair, &rest, atom->operands[0], side, 1))
    return;
  bool fresh;
  uint32_t quotient =
      atom->op == PM_OP_DIV ? unknown : unknown_of(pair, ~pair->unknowns[unknown], &fresh);
  if (!quotient)
    return;
  rest.at[quotient] -= divisor;
  confine(pair, rest, 1 - divisor, divisor - 1);
  rest.at[unknown] -= 1;
  if (atom->op == PM_OP_MOD)
    confine(pair, rest, 0, 0);
}

static bool add_poly(pm_pair *pair, pm_constraint *row, const pm_poly *poly, int side,
                     double scale) {
  const pm_algebra *algebra = pair->nest->algebra;
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++) {
    pm_term product = *term;
    product.coefficient = side && pm_term_levels(algebra, term) >> pair->shared ? 2 : 1;
    bool fresh = false;
    uint32_t unknown = term->atoms[0] ? unknown_of(pair, pm_term_hash(&product), &fresh) : 0;
    if (term->atoms[0] && !unknown)
      return false;
    row->at[unknown] += scale * term->coefficient;
    if (fresh && !term->atoms[1] && algebra->atoms.at[term->atoms[0]].kind == PM_ATOM_FUNCTION)
      define(pair, &algebra->atoms.at[term->atoms[0]], unknown, side);
  }
  return true;
}

static void bound_side(pm_pair *pair, int side) {
  pm_dependences *nest = pair->nest;
  const pm_site *site = pair->sites[side];
  for (uint32_t level = side ? pair->shared : 0;
       level <= nest->analysis->loops[site->reference.loop].level; level++) {
    const pm_poly *counter = pm_poly_counter(nest->algebra, level);
    const pm_poly *const *limits = pm_limits_of(nest, site->reference.loop, level);
    pm_constraint first = {0};
    if (add_poly(pair, &first, counter, side, 1))
      pm_constrain(&pair->system, &first);
    for (int i = 0; i < PM_MAX_LIMITS && limits[i]; i++) {
      pm_constraint last = {0};
      if (add_poly(pair, &last, limits[i], side, 1) && add_poly(pair, &last, counter, side, -1))
        pm_constrain(&pair->system, &last);
    }
  }
  PM_EACH(declared, site->declared) {
    pm_constraint row = {0};
    if (add_poly(pair, &row, declared->index, side, 1))
      confine(pair, row, 0, declared->elements - 1);
  }
}

void pm_start_pair(pm_pair *pair, pm_dependences *nest, const pm_site *first, const pm_site *second,
                   uint32_t shared, bool comparable) {
  pair->nest = nest;
  pair->sites[0] = first;
  pair->sites[1] = second;
  pair->shared = shared;
  pair->count = pair->system.count = pair->system.unknowns = 0;
  pair->conditions = (pm_conditions){0};
  if (!comparable)
    return;
  pm_find_subscripts(pair);
  for (const pm_equation *each = pair->equations; each < pair->equations + pair->count; each++) {
    pm_constraint row = {0};
    if (add_poly(pair, &row, each->sides[0], 0, 1) && add_poly(pair, &row, each->sides[1], 1, -1))
      confine(pair, row, each->low, each->high);
  }
  bound_side(pair, 0);
  bound_side(pair, 1);
}

void pm_pair_require(pm_pair *pair, uint32_t level, enum pm_direction direction) {
  const pm_poly *counter = pm_poly_counter(pair->nest->algebra, level);
  double sign = direction == PM_EARLIER ? -1 : 1;
  pm_constraint row = {.equation = direction == PM_SAME_ITERATION};
  row.at[0] = row.equation ? 0 : -1;
  if (add_poly(pair, &row, counter, 1, sign) && add_poly(pair, &row, counter, 0, -sign))
    pm_constrain(&pair->system, &row);
}

bool pm_pair_may_p(pm_pair *pair, uint32_t level, enum pm_direction direction) {
  uint32_t count = pair->system.count;
  pm_pair_require(pair, level, direction);
  bool may = pm_solvable_p(&pair->system);
  pair->system.count = count;
  return may;
}

double pm_pair_distance(const pm_pair *pair, uint32_t level) {
  for (const pm_equation *each = pair->equations; each < pair->equations + pair->count; each++) {
    const pm_poly *rests[2];
    const pm_poly *slopes[2];
    double starts[2];
    double steps[2];
    bool simple = true;
    for (int side = 0; side < 2 && simple; side++)
      simple = pm_poly_split(pair->nest->algebra, each->sides[side], level, &rests[side],
                             &slopes[side]) &&
               pm_poly_constant_p(rests[side], &starts[side]) &&
               pm_poly_constant_p(slopes[side], &steps[side]);
    if (!simple || steps[0] != steps[1] || steps[0] == 0)
      continue;
    double one = (starts[0] - starts[1] - each->high) / steps[0];
    double other = (starts[0] - starts[1] - each->low) / steps[0];
    if (ceil(pm_min(one, other)) == floor(pm_max(one, other)))
      return floor(pm_max(one, other)) + 0.0;
  }
  return NAN;
}
