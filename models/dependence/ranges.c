/* The largest value of a polynomial over some loops is found by putting in, from the innermost loop
   outwards, the first or last value of each counter.  Over i < n and j < n - i, i + j is at most
   i + (n - i - 1), and so n - 1. */
#include "dependence/constraints.h"

#include <math.h>

enum { MAX_RELAXED_TERMS = 8 };

const pm_poly *pm_replace_atom(pm_algebra *algebra, const pm_poly *poly, const pm_term *term,
                               const pm_poly *value) {
  const pm_poly *change = pm_poly_add(algebra, value, -1, pm_poly_of_atom(algebra, term->atoms[0]));
  return pm_poly_add(algebra, poly, term->coefficient, change);
}

static bool simpler_p(const pm_poly *a, const pm_poly *b) {
  return !b || (a->varies != b->varies ? a->varies < b->varies : a->count < b->count);
}

/* Returns a bound on the function ATOM from above (SIGN 1) or below, or NULL. */
static const pm_poly *function_bound(pm_algebra *algebra, const pm_atom *atom, double sign) {
  double bound = sign > 0 ? atom->interval.most : atom->interval.least;
  if (atom->op == (sign > 0 ? PM_OP_MIN : PM_OP_MAX))
    return atom->operands[simpler_p(atom->operands[1], atom->operands[0])];
  bool bounded =
      atom->op == PM_OP_MOD || atom->op == PM_OP_AND || atom->op >= PM_OP_LT || bound == 0;
  return bounded && isfinite(bound) ? pm_poly_constant(algebra, bound) : NULL;
}

/* Replaces the functions of the counter of LEVEL in POLY by their bounds; or returns NULL. */
static const pm_poly *relax(pm_algebra *algebra, const pm_poly *poly, uint32_t level, double sign) {
  for (int round = 0; round < MAX_RELAXED_TERMS; round++) {
    const pm_term *term = poly->terms;
    const pm_term *end = poly->terms + poly->count;
    while (term < end && (term->atoms[1] || !(pm_term_levels(algebra, term) >> level & 1) ||
                          algebra->atoms.at[term->atoms[0]].kind != PM_ATOM_FUNCTION))
      term++;
    if (term == end)
      return poly;
    const pm_poly *bound = function_bound(algebra, &algebra->atoms.at[term->atoms[0]],
                                          term->coefficient > 0 ? sign : -sign);
    if (!bound)
      return NULL;
    poly = pm_replace_atom(algebra, poly, term, bound);
  }
  return NULL;
}

static const pm_poly *extreme_at(pm_dependences *nest, const pm_poly *poly, pm_ref ref,
                                 uint32_t level, double sign, pm_conditions *needs) {
  pm_algebra *algebra = nest->algebra;
  const pm_poly *rest;
  const pm_poly *slope;
  poly = relax(algebra, poly, level, sign);
  if (!poly || !pm_poly_split(algebra, poly, level, &rest, &slope) || slope->varies)
    return NULL;
  double direction = slope->count && pm_leading_term(slope)->coefficient > 0 ? 1 : -1;
  if (!pm_number_p(slope)) {
    if (!needs)
      return NULL;
    *PM_PUSH(algebra->arena, needs->sizes) =
        (pm_size_condition){pm_poly_scale(algebra, slope, direction), false};
  }
  if (!slope->count || direction != sign)
    return rest;
  const pm_poly *const *limits = pm_limits_of(nest, ref, level);
  const pm_poly *best = NULL;
  for (int i = 0; i < PM_MAX_LIMITS && limits[i]; i++) {
    const pm_poly *last =
        pm_poly_add(algebra, rest, 1, pm_poly_multiply(algebra, slope, limits[i]));
    best = simpler_p(last, best) ? last : best;
  }
  return best;
}

const pm_poly *pm_extreme(pm_dependences *nest, const pm_poly *poly, pm_ref ref, uint32_t kept,
                          double sign, pm_conditions *needs) {
  int loop = pm_loop_of(nest->analysis, ref);
  for (uint32_t level = loop < 0 ? 0 : nest->analysis->loops[loop].level + 1;
       poly && level-- > kept;)
    if (poly->varies >> level & 1)
      poly = extreme_at(nest, poly, ref, level, sign, needs);
  return poly && !(poly->varies >> kept) ? poly : NULL;
}
