/* The largest value of a polynomial over some loops is found by putting in, from the innermost loop
   outwards, the first or last value of each counter.  Over i < n and j < n - i, i + j is at most
   i + (n - i - 1), and so n - 1. */
#include "dependence/ranges.h"

#include <math.h>
#include <string.h>

enum { MAX_RELAXED_TERMS = 8 };

/* Sets *QUOTIENT to the atoms of TERM without those of DIVISOR, if it has them all. */
static bool divide_atoms(const pm_term *term, const pm_term *divisor, pm_term *quotient) {
  uint32_t matched = 0;
  *quotient = (pm_term){0};
  for (uint32_t i = 0; i < pm_term_degree(term); i++)
    if (matched < PM_MAX_DEGREE && term->atoms[i] == divisor->atoms[matched])
      matched++;
    else
      quotient->atoms[i - matched] = term->atoms[i];
  return matched == pm_term_degree(divisor);
}

const pm_poly *pm_divide(pm_algebra *algebra, const pm_poly *poly, const pm_poly *pitch,
                         const pm_poly **remainder) {
  const pm_term *leading = pm_leading_term(pitch);
  const pm_poly *quotient = pm_poly_constant(algebra, 0);
  for (uint32_t t = 0; t < poly->count; t++) {
    pm_term term;
    if (!divide_atoms(&poly->terms[t], leading, &term))
      continue;
    double ratio = poly->terms[t].coefficient / leading->coefficient;
    term.coefficient = copysign(ceil(fabs(ratio) - 0.5), ratio);
    if (term.coefficient != 0)
      quotient = pm_poly_add(algebra, quotient, 1, pm_poly_of_term(algebra, &term));
  }
  *remainder = pm_poly_add(algebra, poly, -1, pm_poly_multiply(algebra, quotient, pitch));
  return quotient;
}

/* Whether the stride A is likely to be that of a dimension outside B's.  Between the strides of an
   array descriptor, or of a table of rows, the names tell. */
static bool outer_p(const pm_algebra *algebra, const pm_poly *a, const pm_poly *b) {
  const pm_term *first = pm_leading_term(a);
  const pm_term *second = pm_leading_term(b);
  if (pm_term_degree(first) != pm_term_degree(second))
    return pm_term_degree(first) > pm_term_degree(second);
  if (!memcmp(first->atoms, second->atoms, sizeof first->atoms))
    return pm_rough_size(a) > pm_rough_size(b);
  const pm_atom *x = &algebra->atoms.at[first->atoms[0]];
  const pm_atom *y = &algebra->atoms.at[second->atoms[0]];
  int order = x->name && y->name ? strcmp(x->name, y->name) : 0;
  return (x->stride && y->stride && (order > 0 || x->nesting > y->nesting)) ||
         (x->row_pitch && y->row_pitch && order < 0) || (x->row_pitch && !y->row_pitch);
}

void pm_add_stride(pm_algebra *algebra, const pm_poly *stride, pm_strides *strides) {
  if (!stride->count || strides->count == PM_COUNT_OF(strides->at))
    return;
  stride = pm_poly_scale(algebra, stride, pm_leading_term(stride)->coefficient < 0 ? -1 : 1);
  for (uint32_t i = 0; i < strides->count; i++)
    if (pm_poly_equal_p(strides->at[i], stride))
      return;
  uint32_t at = strides->count++;
  for (; at > 0 && outer_p(algebra, stride, strides->at[at - 1]); at--)
    strides->at[at] = strides->at[at - 1];
  strides->at[at] = stride;
}

/* Returns the atoms of TERM that change, or those that do not, with the coefficient. */
static pm_term factor_of(const pm_algebra *algebra, const pm_term *term, bool changing) {
  pm_term factor = {.coefficient = changing ? 1 : term->coefficient};
  for (uint32_t i = 0, kept = 0; i < pm_term_degree(term); i++)
    if ((algebra->atoms.at[term->atoms[i]].varies != 0) == changing)
      factor.atoms[kept++] = term->atoms[i];
  return factor;
}

static const pm_poly *stride_of(pm_algebra *algebra, const pm_poly *poly, const pm_term *variable) {
  const pm_poly *stride = pm_poly_constant(algebra, 0);
  for (uint32_t t = 0; t < poly->count; t++) {
    pm_term changing = factor_of(algebra, &poly->terms[t], true);
    pm_term fixed = factor_of(algebra, &poly->terms[t], false);
    if (!memcmp(changing.atoms, variable->atoms, sizeof changing.atoms))
      stride = pm_poly_add(algebra, stride, 1, pm_poly_of_term(algebra, &fixed));
  }
  return stride;
}

void pm_add_strides(pm_algebra *algebra, const pm_poly *poly, pm_strides *strides) {
  for (uint32_t level = 0; poly->varies >> level; level++)
    for (uint32_t t = 0; t < poly->count; t++) {
      pm_term variable = factor_of(algebra, &poly->terms[t], true);
      if (pm_term_levels(algebra, &variable) >> level == 1)
        pm_add_stride(algebra, stride_of(algebra, poly, &variable), strides);
    }
}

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
  double constant;
  poly = relax(algebra, poly, level, sign);
  if (!poly || !pm_poly_split(algebra, poly, level, &rest, &slope) || slope->varies)
    return NULL;
  double direction = slope->count && pm_leading_term(slope)->coefficient > 0 ? 1 : -1;
  if (!pm_poly_constant_p(slope, &constant)) {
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
