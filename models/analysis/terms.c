#include "analysis/terms.h"

#include <math.h>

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

bool pm_by_rows_p(const pm_algebra *algebra, const pm_term *term) {
  for (uint32_t i = 0; i < pm_term_degree(term); i++)
    if (algebra->atoms.at[term->atoms[i]].row_pitch)
      return true;
  return false;
}
