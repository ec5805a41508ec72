/* The terms of polynomials, one at a time. */
#ifndef PM_ANALYSIS_TERMS_H
#define PM_ANALYSIS_TERMS_H

#include "analysis/poly.h"

pm_levels pm_term_levels(const pm_algebra *algebra, const pm_term *term);
uint32_t pm_term_degree(const pm_term *term);
bool pm_same_atoms_p(const pm_term *a, const pm_term *b);
/* Returns the first term of the highest degree; POLY must have one. */
const pm_term *pm_leading_term(const pm_poly *poly);
/* Returns the terms of POLY that change along none of LEVELS. */
const pm_poly *pm_fixed_part(pm_algebra *algebra, const pm_poly *poly, pm_levels levels);
/* Returns POLY with every atom a large size, to rank polynomials by. */
double pm_rough_size(const pm_poly *poly);
/* Whether TERM goes from row to row of a table of pointers. */
bool pm_by_rows_p(const pm_algebra *algebra, const pm_term *term);
/* Whether all coefficients of POLY, times FACTOR, are whole and exact. */
bool pm_whole_p(const pm_poly *poly, double factor);

/* What an atom is. */
enum pm_atom_trait {
  PM_HAS_SYMBOL = 1 << 0,
  PM_HAS_COUNTER = 1 << 1,
  PM_HAS_FUNCTION = 1 << 2,
  PM_HAS_DATA = 1 << 3,     /* or a choice that data make */
  PM_HAS_NAMELESS = 1 << 4, /* a symbol that is no number with a name */
  PM_HAS_SELECT = 1 << 5,
  PM_HAS_CHANGE = 1 << 6, /* along some level */
  PM_HAS_STRIDE = 1 << 7,
  PM_HAS_PITCH = 1 << 8,
  PM_HAS_ROWS = 1 << 9,
  PM_AT_ANY_DEPTH = 1 << 10, /* for pm_poly_has_p: the operands of functions count too */
  PM_HAS_ILLEGIBLE = PM_HAS_DATA | PM_HAS_NAMELESS | PM_AT_ANY_DEPTH, /* no reader could name it */
  PM_HAS_FICTION =
      PM_HAS_PITCH | PM_HAS_ROWS, /* it takes the rows of a table to be evenly spaced */
};

/* Whether some atom of POLY has one of TRAITS. */
bool pm_poly_has_p(const pm_algebra *algebra, const pm_poly *poly, uint32_t traits);

/* A term as the product of the atoms that have one of some traits, and the rest. */
typedef struct pm_factors {
  pm_term with, rest;
} pm_factors;

pm_factors pm_factors_of(const pm_algebra *algebra, const pm_term *term, uint32_t traits);
/* Returns the sum of the rests of those terms of POLY whose atoms with TRAITS are FACTOR. */
const pm_poly *pm_multiple_of(pm_algebra *algebra, const pm_poly *poly, uint32_t traits,
                              const pm_term *factor);

/* Returns what stands for ATOM; NULL to keep it. */
typedef const pm_poly *pm_replacer(pm_algebra *algebra, pm_atom atom, const void *context);
const pm_poly *pm_poly_replace(pm_algebra *algebra, const pm_poly *poly, pm_replacer *replace,
                               const void *context);

#endif
