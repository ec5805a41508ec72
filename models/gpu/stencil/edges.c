/* Addresses near the edges of a grid, where a subscript is clamped: a[max(i - 1, 0)] is a[i - 1]
   in the interior. */
#include "gpu/stencil/search.h"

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

static const pm_poly *moving_operand(pm_algebra *algebra, pm_atom atom, const void *context) {
  pm_levels levels = *(const pm_levels *)context;
  if (!(atom.varies & levels))
    return NULL;
  if (atom.op >= PM_OP_LT && atom.op <= PM_OP_NE)
    return pm_poly_constant(algebra, 0);
  if (atom.op != PM_OP_SELECT && atom.op != PM_OP_MIN && atom.op != PM_OP_MAX &&
      atom.op != PM_OP_ABS)
    return NULL;
  const pm_poly *const *arms = atom.operands + (atom.op == PM_OP_SELECT);
  return pm_poly_interior(algebra, arms[second_moves_p(algebra, arms, levels)], levels);
}

const pm_poly *pm_poly_interior(pm_algebra *algebra, const pm_poly *poly, pm_levels levels) {
  return pm_poly_replace(algebra, poly, moving_operand, &levels);
}

static const pm_poly *opened_choice(pm_algebra *algebra, pm_atom atom, const void *context) {
  pm_levels levels = *(const pm_levels *)context;
  if (atom.op != PM_OP_SELECT || !(atom.varies & levels))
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
  return pm_poly_replace(algebra, poly, opened_choice, &levels);
}
