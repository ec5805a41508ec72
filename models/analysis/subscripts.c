/* Recovers subscripts from a flat address, by dividing it by the strides of its array.

   The likely outermost stride comes first, and each quotient is the whole one that leaves the
   smallest remainder.  With the strides 8 and 8n, the offset 8n I0 + 8 I1 + 8n - 8 is divided by
   8n, which gives I0 + 1 and leaves 8 I1 - 8; that by 8 gives I1 - 1.  So it is a[I0 + 1][I1 - 1].
   Where nothing declares the strides, they are what the counters are multiplied by.

   The subscripts always add up to the address again.  That each stays within its dimension is not
   known here: dependence/ proves it or makes it a condition, and generated code tests it. */
#include "analysis/subscripts.h"

#include <math.h>
#include <string.h>

/* A round takes out the terms of one degree, or of one power of an atom. */
enum { MAX_DIVISION_ROUNDS = 2 * PM_MAX_DEGREE };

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

const pm_poly *pm_poly_divide(pm_algebra *algebra, const pm_poly **dividend,
                              const pm_poly *divisor) {
  const pm_term *leading = pm_leading_term(divisor);
  const pm_poly *zero = pm_poly_constant(algebra, 0);
  const pm_poly *quotient = zero;
  for (int round = 0; divisor->count && round < MAX_DIVISION_ROUNDS; round++) {
    const pm_poly *part = zero;
    for (uint32_t t = 0; t < (*dividend)->count; t++) {
      pm_term term;
      double ratio = (*dividend)->terms[t].coefficient / leading->coefficient;
      if (fabs(ratio) <= 0.5 || !divide_atoms(&(*dividend)->terms[t], leading, &term))
        continue;
      term.coefficient = copysign(ceil(fabs(ratio) - 0.5), ratio);
      part = pm_poly_add(algebra, part, 1, pm_poly_of_term(algebra, &term));
    }
    if (!part->count)
      break;
    quotient = pm_poly_add(algebra, part, 1, quotient);
    *dividend = pm_poly_add(algebra, *dividend, -1, pm_poly_multiply(algebra, part, divisor));
  }
  return quotient;
}

/* Whether the stride A is likely to be that of a dimension outside B's.  Between the strides of an
   array descriptor, or of a table of rows, the names tell. */
static bool outer_p(const pm_algebra *algebra, const pm_poly *a, const pm_poly *b) {
  const pm_term *first = pm_leading_term(a);
  const pm_term *second = pm_leading_term(b);
  if (pm_term_degree(first) != pm_term_degree(second))
    return pm_term_degree(first) > pm_term_degree(second);
  if (pm_same_atoms_p(first, second))
    return fabs(pm_rough_size(a)) > fabs(pm_rough_size(b));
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

void pm_add_strides(pm_algebra *algebra, const pm_poly *poly, pm_strides *strides) {
  for (uint32_t level = 0; poly->varies >> level; level++)
    for (uint32_t t = 0; t < poly->count; t++) {
      pm_term variable = pm_factors_of(algebra, &poly->terms[t], PM_HAS_CHANGE).with;
      if (pm_term_levels(algebra, &variable) >> level == 1)
        pm_add_stride(algebra, pm_multiple_of(algebra, poly, PM_HAS_CHANGE, &variable), strides);
    }
}

const pm_poly *pm_find_subscripts(pm_algebra *algebra, const pm_poly *bytes, uint32_t count,
                                  const pm_poly *const *strides, const pm_poly **subscripts) {
  for (uint32_t done = 0, all = (1U << count) - 1; done != all;) {
    uint32_t outer = (uint32_t)__builtin_ctz(~done);
    for (uint32_t d = outer + 1; d < count; d++)
      if (!(done >> d & 1) && strides[d]->count &&
          (!strides[outer]->count || outer_p(algebra, strides[d], strides[outer])))
        outer = d;
    subscripts[outer] = pm_poly_divide(algebra, &bytes, strides[outer]);
    done |= 1U << outer;
  }
  return bytes;
}
