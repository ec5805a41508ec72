/* Finds the bounds on a polynomial that follow from the types and the operations of its atoms
   alone, by interval arithmetic.  For an unsigned char c and an int n, c + n % 4 lies in [0, 255] +
   [-3, 3], which is [-3, 258].  Each term is bounded by itself, so c * c - c gets [-255, 65025]. */
#include "analysis/poly.h"

#include "base/number.h"

#include <math.h>

static const pm_interval anything = {-INFINITY, INFINITY};

pm_interval pm_type_interval(pm_type type) {
  pm_kind kind = PM_TYPE_KIND(type);
  if (kind == PM_BOOL)
    return (pm_interval){0, 1};
  if ((kind != PM_INT && kind != PM_UINT) || !PM_TYPE_BYTES(type) || PM_TYPE_BYTES(type) > 4)
    return anything;
  double values = ldexp(1, 8 * (int)PM_TYPE_BYTES(type));
  return kind == PM_INT ? (pm_interval){-values / 2, values / 2 - 1} : (pm_interval){0, values - 1};
}

static double times(double a, double b) {
  return a == 0 || b == 0 ? 0 : a * b;
}

static pm_interval product(pm_interval a, pm_interval b) {
  double corners[] = {times(a.least, b.least), times(a.least, b.most), times(a.most, b.least),
                      times(a.most, b.most)};
  return (pm_interval){pm_min(pm_min(corners[0], corners[1]), pm_min(corners[2], corners[3])),
                       pm_max(pm_max(corners[0], corners[1]), pm_max(corners[2], corners[3]))};
}

static pm_interval function_interval(const pm_algebra *algebra, const pm_atom *atom) {
  if (atom->op >= PM_OP_LT)
    return (pm_interval){0, 1};
  const pm_poly *const *operands = atom->operands + (atom->op == PM_OP_SELECT);
  pm_interval a = pm_poly_interval(algebra, operands[0]);
  pm_interval b = operands[1] ? pm_poly_interval(algebra, operands[1]) : anything;
  double size = pm_max(-a.least, a.most);
  double remainder = pm_min(size, pm_max(-b.least, b.most) - 1);
  switch (atom->op) {
  case PM_OP_SELECT:
    return (pm_interval){pm_min(a.least, b.least), pm_max(a.most, b.most)};
  case PM_OP_MIN:
    return (pm_interval){pm_min(a.least, b.least), pm_min(a.most, b.most)};
  case PM_OP_MAX:
    return (pm_interval){pm_max(a.least, b.least), pm_max(a.most, b.most)};
  case PM_OP_ABS:
    return (pm_interval){0, size};
  case PM_OP_DIV:
    return b.least >= 0 ? (pm_interval){trunc(pm_min(0, a.least) / pm_max(1, b.least)),
                                        trunc(pm_max(0, a.most) / pm_max(1, b.least))}
                        : (pm_interval){-size, size};
  case PM_OP_SHR:
    return (pm_interval){pm_min(0, a.least), pm_max(0, a.most)};
  case PM_OP_MOD:
    return (pm_interval){a.least >= 0 ? 0 : -remainder, remainder};
  case PM_OP_AND:
    return a.least < 0 && b.least < 0 ? anything
                                      : (pm_interval){0, pm_min(a.least < 0 ? INFINITY : a.most,
                                                                b.least < 0 ? INFINITY : b.most)};
  case PM_OP_OR:
  case PM_OP_XOR:
    return a.least < 0 || b.least < 0
               ? anything
               : (pm_interval){0, exp2(ceil(log2(pm_max(a.most, b.most) + 1))) - 1};
  default:
    return anything;
  }
}

pm_interval pm_atom_interval(const pm_algebra *algebra, const pm_atom *atom) {
  return atom->kind == PM_ATOM_FUNCTION  ? function_interval(algebra, atom)
         : atom->kind == PM_ATOM_COUNTER ? (pm_interval){0, INFINITY}
                                         : pm_type_interval(atom->type);
}

pm_interval pm_term_interval(const pm_algebra *algebra, const pm_term *term) {
  pm_interval own = {term->coefficient, term->coefficient};
  for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++)
    own = product(own, algebra->atoms.at[term->atoms[i]].interval);
  return own;
}

pm_interval pm_poly_interval(const pm_algebra *algebra, const pm_poly *poly) {
  pm_interval sum = {0, 0};
  for (uint32_t t = 0; t < poly->count; t++) {
    pm_interval own = pm_term_interval(algebra, &poly->terms[t]);
    sum = (pm_interval){sum.least + own.least, sum.most + own.most};
  }
  return sum;
}

bool pm_natural_p(const pm_algebra *algebra, const pm_poly *poly) {
  return pm_poly_interval(algebra, poly).least >= 0;
}

double pm_mask_modulus(const pm_poly *mask) {
  double value = pm_number_of(mask);
  int exponent;
  return value > 0 && frexp(value + 1, &exponent) == 0.5 ? value + 1 : 0;
}
