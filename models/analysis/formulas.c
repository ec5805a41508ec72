#include "analysis/formulas.h"

#include <math.h>
#include <string.h>

enum { MAX_DIVISION_STEPS = 32 };

static int degree_of(const pm_term *term) {
  int degree = 0;
  while (degree < PM_MAX_DEGREE && term->atoms[degree])
    degree++;
  return degree;
}

/* Returns TERM over LEADING if that is a term with a whole coefficient other than 0, or NULL. */
static const pm_poly *divide_term(pm_algebra *algebra, const pm_term *term,
                                  const pm_term *leading) {
  double ratio = term->coefficient / leading->coefficient;
  bool rounds = !term->atoms[0];
  if (rounds ? fabs(ratio) <= 0.5 : ratio != round(ratio))
    return NULL;
  int matched = 0;
  for (int i = 0; i < degree_of(term) && matched < degree_of(leading); i++)
    matched += term->atoms[i] == leading->atoms[matched];
  if (matched < degree_of(leading))
    return NULL;
  const pm_poly *quotient = pm_poly_constant(algebra, round(ratio));
  matched = 0;
  for (int i = 0; i < degree_of(term); i++)
    if (matched < degree_of(leading) && term->atoms[i] == leading->atoms[matched])
      matched++;
    else
      quotient = pm_poly_multiply(algebra, quotient, pm_poly_of_atom(algebra, term->atoms[i]));
  return quotient;
}

const pm_poly *pm_poly_divide(pm_algebra *algebra, const pm_poly **dividend,
                              const pm_poly *divisor) {
  const pm_poly *quotient = pm_poly_constant(algebra, 0);
  const pm_term *leading = divisor->terms;
  for (uint32_t t = 1; t < divisor->count; t++)
    if (degree_of(&divisor->terms[t]) > degree_of(leading))
      leading = &divisor->terms[t];
  for (int steps = 0; divisor->count && steps < MAX_DIVISION_STEPS; steps++) {
    const pm_poly *part = NULL;
    for (uint32_t t = 0; !part && t < (*dividend)->count; t++)
      part = divide_term(algebra, &(*dividend)->terms[t], leading);
    if (!part)
      break;
    quotient = pm_poly_add(algebra, quotient, 1, part);
    *dividend = pm_poly_add(algebra, *dividend, -1, pm_poly_multiply(algebra, part, divisor));
  }
  return quotient;
}

const pm_poly *pm_poly_moving_part(pm_algebra *algebra, const pm_poly *poly, pm_levels levels) {
  const pm_poly *part = pm_poly_constant(algebra, 0);
  for (const pm_term *term = poly->terms; poly->varies & levels && term < poly->terms + poly->count;
       term++) {
    const pm_poly *product = pm_poly_constant(algebra, term->coefficient);
    for (int i = 0; i < degree_of(term); i++)
      product = pm_poly_multiply(algebra, product, pm_poly_of_atom(algebra, term->atoms[i]));
    part = product->varies & levels ? pm_poly_add(algebra, part, 1, product) : part;
  }
  return part;
}

/* Returns what stands for ATOM, a function that changes along LEVELS; NULL to keep it. */
typedef const pm_poly *replacement(pm_algebra *algebra, pm_atom atom, pm_levels levels);

static const pm_poly *replace_functions(pm_algebra *algebra, const pm_poly *poly, pm_levels levels,
                                        replacement *replace) {
  const pm_poly *result = poly;
  for (uint32_t t = 0; t < poly->count; t++) {
    const pm_term *term = &poly->terms[t];
    const pm_poly *factors[PM_MAX_DEGREE] = {0};
    bool changes = false;
    for (int i = 0; i < degree_of(term); i++) {
      pm_atom atom = algebra->atoms.at[term->atoms[i]];
      if (atom.kind == PM_ATOM_FUNCTION && atom.varies & levels)
        factors[i] = replace(algebra, atom, levels);
      changes |= factors[i] != NULL;
    }
    if (!changes)
      continue;
    const pm_poly *before = pm_poly_constant(algebra, term->coefficient);
    const pm_poly *after = before;
    for (int i = 0; i < degree_of(term); i++) {
      const pm_poly *factor = pm_poly_of_atom(algebra, term->atoms[i]);
      before = pm_poly_multiply(algebra, before, factor);
      after = pm_poly_multiply(algebra, after, factors[i] ? factors[i] : factor);
    }
    result = pm_poly_add(algebra, pm_poly_add(algebra, result, -1, before), 1, after);
  }
  return result;
}

/* Whether the second of ARMS, rather than the first, is the one taken away from the edges. */
static bool second_moves_p(const pm_algebra *algebra, const pm_poly *const *arms,
                           pm_levels levels) {
  if (!arms[1] || !(arms[1]->varies & levels))
    return false;
  bool second = arms[1]->varies & levels & ~arms[0]->varies;
  /* Of the arms i - 1 and 1 - i, which mirror at the edge, it is the one that rises. */
  for (uint32_t t = 0; t < arms[0]->count; t++)
    second |= arms[0]->terms[t].coefficient < 0 &&
              algebra->atoms.at[arms[0]->terms[t].atoms[0]].kind == PM_ATOM_COUNTER &&
              algebra->atoms.at[arms[0]->terms[t].atoms[0]].varies & levels;
  return second;
}

static const pm_poly *moving_operand(pm_algebra *algebra, pm_atom atom, pm_levels levels) {
  if (atom.op >= PM_OP_LT && atom.op <= PM_OP_NE)
    return pm_poly_constant(algebra, 0);
  if (atom.op != PM_OP_SELECT && atom.op != PM_OP_MIN && atom.op != PM_OP_MAX &&
      atom.op != PM_OP_ABS)
    return NULL;
  const pm_poly *const *arms = atom.operands + (atom.op == PM_OP_SELECT);
  return pm_poly_interior(algebra, arms[second_moves_p(algebra, arms, levels)], levels);
}

const pm_poly *pm_poly_interior(pm_algebra *algebra, const pm_poly *poly, pm_levels levels) {
  return replace_functions(algebra, poly, levels, moving_operand);
}

static const pm_poly *opened_choice(pm_algebra *algebra, pm_atom atom, pm_levels levels) {
  if (atom.op != PM_OP_SELECT)
    return NULL;
  const pm_poly *zero = pm_poly_constant(algebra, 0);
  bool second = second_moves_p(algebra, atom.operands + 1, levels);
  const pm_poly *inside = pm_poly_open_choices(algebra, atom.operands[1 + second], levels);
  const pm_poly *edge = pm_poly_open_choices(algebra, atom.operands[2 - second], levels);
  const pm_poly *at_edge =
      pm_poly_function(algebra, second ? PM_OP_NE : PM_OP_EQ, atom.operands[0], zero, NULL);
  return pm_poly_add(algebra, inside, 1,
                     pm_poly_multiply(algebra, pm_poly_add(algebra, edge, -1, inside), at_edge));
}

const pm_poly *pm_poly_open_choices(pm_algebra *algebra, const pm_poly *poly, pm_levels levels) {
  return replace_functions(algebra, poly, levels, opened_choice);
}

const pm_poly *pm_trips_at(pm_algebra *algebra, const pm_analysis *analysis, uint32_t loop,
                           uint32_t level) {
  const pm_loop_info *info = &analysis->loops[loop];
  if (info->level - level < info->wheels)
    return info->wheel_trips[info->level - level];
  const pm_poly *trips = info->trips;
  for (uint32_t wheel = 0; trips && wheel < info->wheels; wheel++) {
    const pm_poly *turn = info->wheel_trips[wheel];
    if (!turn)
      return NULL;
    const pm_poly *rest = trips;
    const pm_poly *quotient = pm_poly_divide(algebra, &rest, turn);
    trips = rest->count ? pm_poly_function(algebra, PM_OP_DIV, trips, turn, NULL) : quotient;
  }
  return trips;
}

static const pm_poly *shared_pitch(pm_algebra *algebra, uint32_t index) {
  const pm_atom *atom = &algebra->atoms.at[index];
  const char *kind = atom->row_pitch && atom->name ? strrchr(atom->name, '.') : NULL;
  for (uint32_t first = 1; kind && first < index; first++) {
    const pm_atom *other = &algebra->atoms.at[first];
    if (other->row_pitch && other->name && pm_equal(strrchr(other->name, '.'), kind))
      return pm_poly_of_atom(algebra, first);
  }
  return pm_poly_of_atom(algebra, index);
}

const pm_poly *pm_poly_share_pitches(pm_algebra *algebra, const pm_poly *poly) {
  const pm_poly *result = pm_poly_constant(algebra, 0);
  for (uint32_t t = 0; t < poly->count; t++) {
    const pm_poly *term = pm_poly_constant(algebra, poly->terms[t].coefficient);
    for (int i = 0; i < degree_of(&poly->terms[t]); i++)
      term = pm_poly_multiply(algebra, term, shared_pitch(algebra, poly->terms[t].atoms[i]));
    result = pm_poly_add(algebra, result, 1, term);
  }
  return result;
}
