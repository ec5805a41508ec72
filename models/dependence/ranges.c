/* The largest value of a polynomial over some loops is found by putting in, from the innermost loop
   outwards, the first or last value of each counter.  Over i < n and j < n - i, i + j is at most
   i + (n - i - 1), and so n - 1. */
#include "dependence/ranges.h"

#include <math.h>
#include <string.h>

enum { MAX_RELAXED_TERMS = 8 };
static const double large_size = 1e4;

pm_levels pm_term_levels(const pm_algebra *algebra, const pm_term *term) {
  pm_levels levels = 0;
  for (int i = 0; i < PM_MAX_DEGREE; i++)
    levels |= term->atoms[i] ? algebra->atoms.at[term->atoms[i]].varies : 0;
  return levels;
}

uint32_t pm_term_degree(const pm_term *term) {
  uint32_t degree = 0;
  while (degree < PM_MAX_DEGREE && term->atoms[degree])
    degree++;
  return degree;
}

const pm_poly *pm_poly_of_term(pm_algebra *algebra, const pm_term *term) {
  const pm_poly *poly = pm_poly_constant(algebra, term->coefficient);
  for (uint32_t i = 0; i < pm_term_degree(term); i++)
    poly = pm_poly_multiply(algebra, poly, pm_poly_of_atom(algebra, term->atoms[i]));
  return poly;
}

const pm_term *pm_leading_term(const pm_poly *poly) {
  const pm_term *leading = poly->terms;
  for (uint32_t t = 1; t < poly->count; t++)
    if (pm_term_degree(&poly->terms[t]) > pm_term_degree(leading))
      leading = &poly->terms[t];
  return leading;
}

const pm_poly *pm_fixed_part(pm_algebra *algebra, const pm_poly *poly, pm_levels levels) {
  const pm_poly *part = poly;
  for (uint32_t t = 0; t < poly->count; t++)
    if (pm_term_levels(algebra, &poly->terms[t]) & levels)
      part = pm_poly_add(algebra, part, -1, pm_poly_of_term(algebra, &poly->terms[t]));
  return part;
}

double pm_rough_size(const pm_poly *poly) {
  double size = 0;
  for (uint32_t t = 0; t < poly->count; t++)
    size += poly->terms[t].coefficient * pow(large_size, pm_term_degree(&poly->terms[t]));
  return size;
}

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

bool pm_declared_stride_p(const pm_atom *atom) {
  return atom->extent ||
         (atom->name && (strstr(atom->name, ".stride") || strstr(atom->name, ".span")) &&
          !atom->pointer);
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
  return (pm_declared_stride_p(x) && pm_declared_stride_p(y) && order > 0) ||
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

/* Returns POLY with the lone atom of its TERM replaced by VALUE. */
static const pm_poly *replace(pm_algebra *algebra, const pm_poly *poly, const pm_term *term,
                              const pm_poly *value) {
  const pm_poly *change = pm_poly_add(algebra, value, -1, pm_poly_of_atom(algebra, term->atoms[0]));
  return pm_poly_add(algebra, poly, term->coefficient, change);
}

/* Adds bounds from above on POLY to LIMITS: a minimum is below both its operands. */
static void add_limits(pm_algebra *algebra, const pm_poly *poly, const pm_poly **limits,
                       int depth) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count && depth; term++) {
    pm_atom atom = algebra->atoms.at[term->atoms[0]];
    if (term->atoms[1] || atom.op != (term->coefficient > 0 ? PM_OP_MIN : PM_OP_MAX))
      continue;
    for (int i = 0; i < 2; i++)
      add_limits(algebra, replace(algebra, poly, term, atom.operands[i]), limits, depth - 1);
    return;
  }
  while (*limits)
    limits++;
  *limits = poly;
}

static void limit_level(pm_algebra *algebra, const pm_poly *trips, double beyond,
                        const pm_poly **limits) {
  const pm_poly *found[PM_MAX_LIMITS + 1] = {0};
  if (!trips || trips->approximate)
    return;
  const pm_atom *quotient = &algebra->atoms.at[pm_poly_as_atom(trips)];
  double step;
  if (quotient->op == PM_OP_DIV && beyond == 0 &&
      pm_poly_constant_p(quotient->operands[1], &step) && step > 0)
    trips = pm_poly_scale(algebra, quotient->operands[0], 1 / step);
  add_limits(algebra, pm_poly_offset(algebra, trips, beyond - 1), found, 2);
  memcpy((void *)limits, (const void *)found, PM_MAX_LIMITS * sizeof *limits);
}

/* What lies before the last test of a loop. */
typedef struct head {
  uint32_t doubts; /* of the tests */
  bool reads, writes;
} head;

static head head_of(const pm_dependences *nest, uint32_t index) {
  const pm_loop *loop = &nest->nest->loops.at[index];
  head found = {0};
  head so_far = {0};
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    const pm_node *node = &nest->nest->nodes.at[ref];
    bool own = pm_loop_of(nest->analysis, ref) == (int)index;
    so_far.reads |= node->op == PM_OP_LOAD && !node->cell;
    so_far.writes |= !own || (node->op == PM_OP_STORE && !node->cell);
    if (own && node->op == PM_OP_EXIT && !(node->flags & PM_NODE_COLD)) {
      so_far.doubts |= nest->doubts[ref];
      found = so_far;
    }
  }
  return found;
}

static void limit_loop(pm_dependences *nest, uint32_t index) {
  const pm_loop_info *info = &nest->analysis->loops[index];
  const pm_loop *loop = &nest->nest->loops.at[index];
  pm_loop_limits *limits = &nest->limits[index];
  head before = head_of(nest, index);
  for (uint32_t wheel = 0; wheel < info->wheels; wheel++)
    limit_level(nest->algebra, info->wheel_trips[wheel], 0, limits->last[wheel]);
  if (!info->trips || loop->flags & PM_LOOP_IRREDUCIBLE)
    return;
  /* A loop that tests last runs once even if its count is not positive. */
  bool overruns = !info->tests_first && info->trips->varies && !loop->guard && !loop->directive;
  /* Arrays that are exchanged are taken to be equally long. */
  uint32_t exchanged =
      before.doubts & PM_DOUBT_SWAPPED ? PM_DOUBT_SWAPPED | PM_DOUBT_SWAPPED_INT : 0;
  bool sure = !(before.doubts & ~(PM_DOUBT_STALE | exchanged)) && !overruns;
  limits->counted = sure && !info->early_exit && !info->trips->approximate &&
                    !(info->trips->varies & pm_own_levels(info)) &&
                    !(info->tests_first && before.writes);
  if (sure && !before.doubts && !info->wheels && !(info->trips->varies & pm_own_levels(info)))
    limit_level(nest->algebra, info->trips, info->tests_first && (before.reads || before.writes),
                limits->last[0]);
  pm_indices symbols = {0};
  pm_poly_symbols(nest->algebra, info->trips, nest->arena, &symbols);
  PM_EACH(symbol, symbols)
    pm_map_set(nest->arena, &nest->sizes, *symbol, 1);
}

void pm_find_limits(pm_dependences *nest) {
  nest->limits = PM_NEW(nest->arena, pm_loop_limits, nest->nest->loops.count);
  for (uint32_t index = 0; index < nest->nest->loops.count; index++)
    limit_loop(nest, index);
}

const pm_poly *const *pm_limits_of(const pm_dependences *nest, uint32_t loop, uint32_t level) {
  while (pm_levels_outside(nest->analysis, loop) > level)
    loop = (uint32_t)nest->analysis->loops[loop].parent;
  return nest->limits[loop].last[nest->analysis->loops[loop].level - level];
}

static bool simpler_p(const pm_poly *a, const pm_poly *b) {
  return !b || (a->varies != b->varies ? a->varies < b->varies : a->count < b->count);
}

static bool natural_p(const pm_algebra *algebra, const pm_poly *poly) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++)
    if (term->coefficient < 0 || term->atoms[1] ||
        (term->atoms[0] && algebra->atoms.at[term->atoms[0]].kind != PM_ATOM_COUNTER))
      return false;
  return true;
}

/* Returns a bound on the function ATOM from above (SIGN 1) or below, or NULL. */
static const pm_poly *function_bound(pm_algebra *algebra, const pm_atom *atom, double sign) {
  double divisor;
  if (atom->op == PM_OP_MOD && pm_poly_constant_p(atom->operands[1], &divisor) && divisor > 0)
    return pm_poly_constant(
        algebra, sign < 0 && natural_p(algebra, atom->operands[0]) ? 0 : sign * (divisor - 1));
  if (atom->op == (sign > 0 ? PM_OP_MIN : PM_OP_MAX))
    return atom->operands[simpler_p(atom->operands[1], atom->operands[0])];
  return NULL;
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
    poly = replace(algebra, poly, term, bound);
  }
  return NULL;
}

static const pm_poly *extreme_at(pm_dependences *nest, const pm_poly *poly, uint32_t loop,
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
    *PM_PUSH(nest->arena, needs->sizes) =
        (pm_size_condition){pm_poly_scale(algebra, slope, direction), true};
  }
  if (!slope->count || direction != sign)
    return rest;
  const pm_poly *const *limits = pm_limits_of(nest, loop, level);
  const pm_poly *best = NULL;
  for (int i = 0; i < PM_MAX_LIMITS && limits[i]; i++) {
    const pm_poly *last =
        pm_poly_add(algebra, rest, 1, pm_poly_multiply(algebra, slope, limits[i]));
    best = simpler_p(last, best) ? last : best;
  }
  return best;
}

const pm_poly *pm_extreme(pm_dependences *nest, const pm_poly *poly, uint32_t loop, uint32_t kept,
                          double sign, pm_conditions *needs) {
  for (uint32_t level = nest->analysis->loops[loop].level + 1; poly && level-- > kept;)
    if (poly->varies >> level & 1)
      poly = extreme_at(nest, poly, loop, level, sign, needs);
  return poly && !(poly->varies >> kept) ? poly : NULL;
}
