#include "dependence/constraints.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { MAX_LOGIC_DEPTH = 12 };
/* A bound of an atom that is no larger tells more than its type does. */
static const double telling_bound = 1 << 20;

void pm_know_nothing(pm_knowledge *known, pm_dependences *nest, uint32_t shared, bool thorough) {
  known->nest = nest;
  known->shared = shared;
  known->thorough = thorough;
  known->system.count = known->system.unknowns = known->case_count = 0;
}

/* Returns the unknown filed under KEY, or 0 if there is no room; sets *FRESH if it is new. */
static uint32_t unknown_of(pm_knowledge *known, uint64_t key, bool *fresh) {
  uint32_t unknown = 1;
  while (unknown <= known->system.unknowns && known->unknowns[unknown] != key)
    unknown++;
  *fresh = unknown > known->system.unknowns;
  if (unknown > PM_MAX_UNKNOWNS)
    return 0;
  known->unknowns[unknown] = key;
  known->system.unknowns += *fresh;
  return unknown;
}

void pm_confine(pm_knowledge *known, pm_constraint row, double low, double high) {
  double divisor = 0;
  for (uint32_t k = 1; k <= known->system.unknowns; k++)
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
  pm_constrain(&known->system, &row);
  for (uint32_t k = 0; k <= known->system.unknowns; k++)
    row.at[k] = -row.at[k];
  row.at[0] += high - low;
  if (!row.equation)
    pm_constrain(&known->system, &row);
}

/* Returns SIGN times the amount by which UNKNOWN exceeds POLY; with `equation` unset on failure. */
static pm_constraint gap_row(pm_knowledge *known, uint32_t unknown, const pm_poly *poly, int side,
                             double sign) {
  pm_constraint row = {0};
  row.at[unknown] = sign;
  row.equation = pm_add_to_row(known, &row, poly, side, -sign);
  return row;
}

/* Adds that ATOM, whose value is UNKNOWN, is the quotient or the remainder of a division. */
static void define_division(pm_knowledge *known, const pm_atom *atom, uint32_t unknown, int side) {
  double divisor =
      atom->op == PM_OP_AND ? pm_mask_modulus(atom->operands[1]) : pm_number_of(atom->operands[1]);
  divisor = atom->op == PM_OP_SHR ? exp2(divisor) : divisor;
  pm_constraint rest = {0};
  if (!(divisor >= 1) || !pm_add_to_row(known, &rest, atom->operands[0], side, 1))
    return;
  bool fresh;
  bool remainder = atom->op == PM_OP_MOD || atom->op == PM_OP_AND;
  bool floors = atom->op == PM_OP_SHR || atom->op == PM_OP_AND ||
                pm_natural_p(known->nest->algebra, atom->operands[0]);
  uint32_t quotient = remainder ? unknown_of(known, ~known->unknowns[unknown], &fresh) : unknown;
  if (!quotient)
    return;
  rest.at[quotient] -= divisor;
  pm_confine(known, rest, floors ? 0 : 1 - divisor, divisor - 1);
  rest.at[unknown] -= 1;
  if (remainder)
    pm_confine(known, rest, 0, 0);
}

/* Adds what is known of the product TERM, whose value is UNKNOWN. */
static void define(pm_knowledge *known, const pm_term *term, uint32_t unknown, int side) {
  const pm_atom *atom = &known->nest->algebra->atoms.at[term->atoms[0]];
  pm_term unit = *term;
  unit.coefficient = 1;
  pm_interval range = pm_term_interval(known->nest->algebra, &unit);
  for (int sign = -1; sign <= 1; sign += 2) {
    pm_constraint row = {{sign > 0 ? -range.least : range.most}, false};
    row.at[unknown] = sign;
    if (fabs(row.at[0]) <= (known->thorough ? 0x1p40 : telling_bound))
      pm_constrain(&known->system, &row);
  }
  if (term->atoms[1] || atom->kind != PM_ATOM_FUNCTION)
    return;
  if (atom->op == PM_OP_DIV || atom->op == PM_OP_MOD || atom->op == PM_OP_SHR ||
      atom->op == PM_OP_AND)
    define_division(known, atom, unknown, side);
  if (atom->op != PM_OP_MIN && atom->op != PM_OP_MAX)
    return;
  for (int i = 0; i < 2; i++) {
    pm_constraint row =
        gap_row(known, unknown, atom->operands[i], side, atom->op == PM_OP_MAX ? 1 : -1);
    bool made = row.equation;
    row.equation = false;
    if (made)
      pm_constrain(&known->system, &row);
  }
  if (known->case_count < PM_MAX_CASES)
    known->cases[known->case_count++] = (pm_extremum){term->atoms[0], unknown, side};
}

bool pm_add_to_row(pm_knowledge *known, pm_constraint *row, const pm_poly *poly, int side,
                   double scale) {
  const pm_algebra *algebra = known->nest->algebra;
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++) {
    pm_term product = *term;
    product.coefficient = side && pm_term_levels(algebra, term) >> known->shared ? 2 : 1;
    bool fresh = false;
    uint32_t unknown = term->atoms[0] ? unknown_of(known, pm_term_hash(&product), &fresh) : 0;
    if (term->atoms[0] && !unknown)
      return false;
    row->at[unknown] += scale * term->coefficient;
    if (fresh)
      define(known, term, unknown, side);
  }
  return true;
}

/* Adds that LOW + GAP <= HIGH. */
static void know_order(pm_knowledge *known, const pm_poly *low, double gap, const pm_poly *high,
                       int side) {
  pm_constraint row = {{-gap}, false};
  if (pm_add_to_row(known, &row, high, side, 1) && pm_add_to_row(known, &row, low, side, -1))
    pm_constrain(&known->system, &row);
}

static void know_comparison(pm_knowledge *known, const pm_atom *test, bool holds, int side) {
  const pm_algebra *algebra = known->nest->algebra;
  const pm_poly *a = test->operands[0];
  const pm_poly *b = test->operands[1];
  if (test->op <= PM_OP_LE) {
    know_order(known, holds ? a : b, (test->op == PM_OP_LT) == holds, holds ? b : a, side);
  } else if ((test->op == PM_OP_EQ) == holds) {
    know_order(known, a, 0, b, side);
    know_order(known, b, 0, a, side);
  } else if (!b->count && pm_natural_p(algebra, a)) {
    know_order(known, b, 1, a, side);
  }
}

/* Adds that VALUE, which is 0 or 1, is OUTCOME. */
static void know_outcome(pm_knowledge *known, const pm_poly *value, bool outcome, int side,
                         int depth) {
  const pm_algebra *algebra = known->nest->algebra;
  bool negated = value->count == 2 && value->terms[0].coefficient == -1 &&
                 !value->terms[0].atoms[1] && value->terms[1].coefficient == 1 &&
                 !value->terms[1].atoms[0];
  const pm_atom *atom =
      &algebra->atoms.at[negated ? value->terms[0].atoms[0] : pm_poly_as_atom(value)];
  outcome = outcome != negated;
  if (atom->kind != PM_ATOM_FUNCTION || depth == MAX_LOGIC_DEPTH)
    return;
  pm_interval first = pm_poly_interval(algebra, atom->operands[0]);
  bool truths = first.least >= 0 && first.most <= 1;
  if (truths && atom->op == (outcome ? PM_OP_AND : PM_OP_OR)) {
    for (int i = 0; i < 2 && pm_poly_interval(algebra, atom->operands[1]).most <= 1; i++)
      know_outcome(known, atom->operands[i], outcome, side, depth + 1);
  } else if (truths && atom->op >= PM_OP_EQ && !atom->operands[1]->count) {
    know_outcome(known, atom->operands[0], outcome == (atom->op == PM_OP_NE), side, depth + 1);
  } else if (atom->op >= PM_OP_LT) {
    know_comparison(known, atom, outcome, side);
  }
}

void pm_know_true(pm_knowledge *known, pm_ref ref, int side) {
  const pm_poly *value = known->nest->analysis->nodes.at[ref].value;
  if (ref && value && !known->nest->first_round[ref])
    know_outcome(known, value, true, side, 0);
}

/* Adds what is known around the node REF of LOOP, which is -1 before the nest. */
static void know_within(pm_knowledge *known, pm_ref ref, int loop, int side) {
  pm_dependences *nest = known->nest;
  for (uint32_t level = side ? known->shared : 0;
       loop >= 0 && level <= nest->analysis->loops[loop].level; level++) {
    const pm_poly *counter = pm_poly_counter(nest->algebra, level);
    const pm_poly *const *limits = pm_limits_of(nest, ref, level);
    for (int i = 0; i < PM_MAX_LIMITS && limits[i]; i++)
      know_order(known, counter, 0, limits[i], side);
  }
  for (; loop >= 0 && known->thorough; loop = nest->analysis->loops[loop].parent)
    pm_know_true(known, nest->nest->loops.at[loop].guard, side);
  if (!side && known->thorough && !nest->tests_entry[ref])
    pm_know_true(known, nest->nest->entered, side);
}

void pm_know_reached(pm_knowledge *known, pm_ref ref, int side) {
  know_within(known, ref, pm_loop_of(known->nest->analysis, ref), side);
}

/* Whether KNOWN has a solution, with each of its extrema from the one at FROM on equal to an
   operand. */
static bool possible_p(pm_knowledge *known, uint32_t from) {
  if (!pm_solvable_p(&known->system))
    return false;
  if (from == known->case_count)
    return true;
  const pm_extremum *own = &known->cases[from];
  bool possible = false;
  for (int i = 0; i < 2 && !possible; i++) {
    const pm_poly *operand = known->nest->algebra->atoms.at[own->atom].operands[i];
    pm_constraint row = gap_row(known, own->unknown, operand, own->side, 1);
    uint32_t count = known->system.count;
    if (!row.equation)
      return true;
    pm_constrain(&known->system, &row);
    possible = possible_p(known, from + 1);
    known->system.count = count;
  }
  return possible;
}

/* Most of the rows are unused, and are not copied. */
static void copy_knowledge(pm_knowledge *copy, const pm_knowledge *known) {
  memcpy(copy, known, offsetof(pm_knowledge, system.rows));
  memcpy(copy->system.rows, known->system.rows, known->system.count * sizeof(pm_constraint));
}

static bool follows_p(const pm_knowledge *known, const pm_poly *slack) {
  pm_knowledge contrary;
  copy_knowledge(&contrary, known);
  pm_constraint row = {{pm_whole_p(slack, 1) ? -1 : -0x1p-10}, false};
  if (!pm_add_to_row(&contrary, &row, slack, 0, -1))
    return false;
  pm_constrain(&contrary.system, &row);
  return !possible_p(&contrary, 0);
}

/* Adds that the product TERM is no less than each of its factors, if none of them is below 1. */
static void know_product(pm_knowledge *known, pm_term term) {
  pm_algebra *algebra = known->nest->algebra;
  term.coefficient = 1;
  for (uint32_t i = 0; i < pm_term_degree(&term); i++)
    if (!follows_p(known, pm_poly_offset(algebra, pm_poly_of_atom(algebra, term.atoms[i]), -1)))
      return;
  for (uint32_t i = 0; i < pm_term_degree(&term); i++)
    know_order(known, pm_poly_of_atom(algebra, term.atoms[i]), 0, pm_poly_of_term(algebra, &term),
               0);
}

bool pm_implied_p(const pm_knowledge *known, const pm_poly *slack) {
  if (pm_natural_p(known->nest->algebra, slack) || follows_p(known, slack))
    return true;
  if (!slack->count || pm_term_degree(pm_leading_term(slack)) < 2)
    return false;
  pm_knowledge more;
  copy_knowledge(&more, known);
  for (const pm_term *term = slack->terms; term < slack->terms + slack->count; term++)
    if (term->atoms[1] && term->coefficient > 0)
      know_product(&more, *term);
  return follows_p(&more, slack);
}

bool pm_holds_on_entry_p(pm_dependences *nest, const pm_poly *slack, uint32_t loop) {
  pm_knowledge known;
  pm_know_nothing(&known, nest, PM_MAX_LEVELS, true);
  know_within(&known, nest->nest->loops.at[loop].first, nest->analysis->loops[loop].parent, 0);
  pm_know_true(&known, nest->nest->loops.at[loop].guard, 0);
  return pm_implied_p(&known, slack);
}
