#include "analysis/terms.h"

#include <math.h>
#include <string.h>

static const double large_size = 1e4;

pm_levels pm_term_levels(const pm_algebra *algebra, const pm_term *term) {
  pm_levels levels = 0;
  for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++)
    levels |= algebra->atoms.at[term->atoms[i]].varies;
  return levels;
}

uint32_t pm_term_degree(const pm_term *term) {
  uint32_t degree = 0;
  while (degree < PM_MAX_DEGREE && term->atoms[degree])
    degree++;
  return degree;
}

bool pm_same_atoms_p(const pm_term *a, const pm_term *b) {
  return !memcmp(a->atoms, b->atoms, sizeof a->atoms);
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

bool pm_by_rows_p(const pm_algebra *algebra, const pm_term *term) {
  for (uint32_t i = 0; i < pm_term_degree(term); i++)
    if (algebra->atoms.at[term->atoms[i]].row_pitch)
      return true;
  return false;
}

bool pm_whole_p(const pm_poly *poly, double factor) {
  for (uint32_t t = 0; t < poly->count; t++) {
    double coefficient = poly->terms[t].coefficient * factor;
    if (coefficient != round(coefficient) || fabs(coefficient) > 0x1p52)
      return false;
  }
  return true;
}

static uint32_t traits_of(const pm_atom *atom) {
  static const uint32_t kinds[] = {[PM_ATOM_SYMBOL] = PM_HAS_SYMBOL,
                                   [PM_ATOM_COUNTER] = PM_HAS_COUNTER,
                                   [PM_ATOM_DATA] = PM_HAS_DATA,
                                   [PM_ATOM_CHOICE] = PM_HAS_DATA,
                                   [PM_ATOM_FUNCTION] = PM_HAS_FUNCTION};
  bool nameless = atom->kind == PM_ATOM_SYMBOL && (!atom->name || atom->pointer);
  return kinds[atom->kind] | (nameless ? PM_HAS_NAMELESS : 0) |
         (atom->op == PM_OP_SELECT ? PM_HAS_SELECT : 0) | (atom->varies ? PM_HAS_CHANGE : 0) |
         (atom->stride ? PM_HAS_STRIDE : 0) | (atom->row_pitch ? PM_HAS_PITCH : 0) |
         (atom->rows ? PM_HAS_ROWS : 0);
}

bool pm_poly_has_p(const pm_algebra *algebra, const pm_poly *poly, uint32_t traits) {
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++)
    for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
      const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
      if (traits_of(atom) & traits)
        return true;
      for (int k = 0; traits & PM_AT_ANY_DEPTH && k < 3 && atom->operands[k]; k++)
        if (pm_poly_has_p(algebra, atom->operands[k], traits))
          return true;
    }
  return false;
}

pm_factors pm_factors_of(const pm_algebra *algebra, const pm_term *term, uint32_t traits) {
  pm_factors factors = {.with.coefficient = 1, .rest.coefficient = term->coefficient};
  for (uint32_t i = 0, taken = 0; i < pm_term_degree(term); i++)
    if (traits_of(&algebra->atoms.at[term->atoms[i]]) & traits)
      factors.with.atoms[taken++] = term->atoms[i];
    else
      factors.rest.atoms[i - taken] = term->atoms[i];
  return factors;
}

const pm_poly *pm_multiple_of(pm_algebra *algebra, const pm_poly *poly, uint32_t traits,
                              const pm_term *factor) {
  const pm_poly *multiple = pm_poly_constant(algebra, 0);
  for (uint32_t t = 0; t < poly->count; t++) {
    pm_factors own = pm_factors_of(algebra, &poly->terms[t], traits);
    if (pm_same_atoms_p(&own.with, factor))
      multiple = pm_poly_add(algebra, multiple, 1, pm_poly_of_term(algebra, &own.rest));
  }
  return multiple;
}

const pm_poly *pm_poly_replace(pm_algebra *algebra, const pm_poly *poly, pm_replacer *replace,
                               const void *context) {
  const pm_poly *sum = pm_poly_constant(algebra, 0);
  for (const pm_term *term = poly->terms; term < poly->terms + poly->count; term++) {
    const pm_poly *product = pm_poly_constant(algebra, term->coefficient);
    for (uint32_t i = 0; i < pm_term_degree(term); i++) {
      const pm_poly *other = replace(algebra, algebra->atoms.at[term->atoms[i]], context);
      product = pm_poly_multiply(algebra, product,
                                 other ? other : pm_poly_of_atom(algebra, term->atoms[i]));
    }
    sum = pm_poly_add(algebra, sum, 1, product);
  }
  return sum;
}
