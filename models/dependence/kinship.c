/* Two references with one base pointer are compared by their subscripts.  Two with different bases
   are apart if their types cannot alias, if both are declared objects, or if one is `restrict` and
   the other cannot have been made from it.  If one is seen to be made from the other, nothing is
   known.  Otherwise that they do not overlap becomes a condition.  In y[i] = x[k[i]] on plain
   pointers, the doubles y are apart from the ints k, and from x only on that condition. */
#include "dependence/references.h"

enum { MAX_EXCHANGES = 3 }; /* one within another */

/* Whether a pointer that POLY is made of also goes into OTHER. */
static bool shares_pointer_p(pm_dependences *nest, const pm_poly *poly, const pm_poly *other) {
  pm_indices symbols[2] = {{0}};
  pm_poly_symbols(nest->algebra, poly, nest->algebra->arena, &symbols[0]);
  pm_poly_symbols(nest->algebra, other, nest->algebra->arena, &symbols[1]);
  PM_EACH(a, symbols[0])
    PM_EACH(b, symbols[1])
      if (*a == *b && nest->algebra->atoms.at[*a].pointer)
        return true;
  return false;
}

static bool plain_base_p(const pm_dependences *nest, const pm_site *site) {
  const pm_poly *address = site->reference.address;
  for (uint32_t t = 0; t < address->count; t++)
    for (int i = 0; i < PM_MAX_DEGREE; i++) {
      uint32_t atom = address->terms[t].atoms[i];
      if (nest->algebra->atoms.at[atom].pointer && (atom != site->reference.base || i))
        return false;
    }
  return nest->algebra->atoms.at[site->reference.base].kind == PM_ATOM_SYMBOL;
}

/* Whether the bases A and B are c ? p : q and c ? q : p, with C the same within SHARED levels. */
static bool alternate_p(const pm_atom *a, const pm_atom *b, uint32_t shared) {
  return a->op == PM_OP_SELECT && b->op == PM_OP_SELECT && !(a->varies >> shared) &&
         pm_poly_equal_p(a->operands[0], b->operands[0]) && pm_poly_as_atom(a->operands[1]) &&
         pm_poly_as_atom(a->operands[2]) && pm_poly_equal_p(a->operands[1], b->operands[2]) &&
         pm_poly_equal_p(a->operands[2], b->operands[1]);
}

/* Whether the pointer ROOT may have the value of one that starts with the atom BASE, as loops
   exchange it with others. */
static bool may_become_p(pm_dependences *nest, pm_ref root, uint32_t base, int depth) {
  const pm_work_node *work = &nest->analysis->nodes.at[root];
  if (!nest->first_round[root])
    return work->value && pm_poly_base(nest->algebra, work->value) == base;
  if (work->node.op != PM_OP_PHI || !pm_swapped_phi_p(nest->analysis, root) ||
      depth == MAX_EXCHANGES)
    return true;
  pm_ref mate = root;
  do {
    if (may_become_p(nest, pm_pointer_root(nest->analysis, nest->analysis->nodes.at[mate].node.a),
                     base, depth + 1))
      return true;
    mate = pm_next_of(nest->analysis, mate);
  } while (mate != root);
  return false;
}

/* Returns the atom of the pointer, or of the table of rows, that SITE starts from. */
static uint32_t start_of(const pm_dependences *nest, const pm_site *site) {
  pm_ref root = pm_access_root(nest->analysis, site->reference.node);
  const pm_poly *value = nest->analysis->nodes.at[root].value;
  return value ? pm_poly_base(nest->algebra, value) : 0;
}

/* Whether an exchange can make A and B meet where their first round does not.  Two pointers of one
   exchange stay apart, as long as it lies outside LOOP. */
static bool exchange_confuses_p(pm_dependences *nest, const pm_site *a, const pm_site *b,
                                uint32_t loop) {
  if (!(a->exchanged && may_become_p(nest, a->exchanged, start_of(nest, b), 0)) &&
      !(b->exchanged && may_become_p(nest, b->exchanged, start_of(nest, a), 0)))
    return false;
  const pm_work_node *first = &nest->analysis->nodes.at[a->exchanged];
  if (!b->exchanged || first->node.op != PM_OP_PHI ||
      !pm_swapped_phi_p(nest->analysis, a->exchanged) ||
      pm_inside_p(nest->analysis, (uint32_t)first->loop, loop))
    return true;
  pm_ref mate = a->exchanged;
  do
    mate = pm_next_of(nest->analysis, mate);
  while (mate != a->exchanged && mate != b->exchanged);
  return mate != b->exchanged;
}

/* Whether the pointer OTHER cannot have been made from the `restrict` pointer OWN. */
static bool excludes_p(const pm_dependences *nest, const pm_atom *own, const pm_atom *other) {
  return own->flags & PM_NODE_RESTRICT &&
         (nest->nest->fortran ||
          other->flags & (PM_NODE_RESTRICT | PM_NODE_OBJECT | PM_NODE_ARGUMENT));
}

/* Whether the object OWN is beyond the reach of other pointers, or of the array of OTHER.  If that
   moves in every iteration at LEVELS, it can lie in a scalar only when there is just one.  But an
   integer may be what makes that one the last. */
static bool secluded_p(const pm_atom *own, const pm_site *site, const pm_site *other,
                       pm_levels levels) {
  const pm_reference *array = &other->reference;
  bool scalar = own->object_bytes == site->reference.bytes && site->reference.kind >= PM_FLOAT &&
                array->address->varies & levels && !array->address->irregular && !array->guard;
  return own->flags & PM_NODE_OBJECT && (scalar || !own->name || own->flags & PM_NODE_SCRATCH);
}

pm_kinship pm_kinship_of(pm_dependences *nest, const pm_site *a, const pm_site *b, uint32_t loop) {
  bool one_base = a->reference.base == b->reference.base;
  const pm_node *nodes = nest->nest->nodes.at;
  if (!one_base && !pm_types_alias_p(&nodes[a->reference.node], &nodes[b->reference.node]))
    return PM_APART;
  if (exchange_confuses_p(nest, a, b, loop))
    return PM_UNKNOWN_KIN;
  if (one_base)
    return a->reference.exact && b->reference.exact ? PM_COMPARABLE : PM_UNKNOWN_KIN;
  const pm_atom *x = &nest->algebra->atoms.at[a->reference.base];
  const pm_atom *y = &nest->algebra->atoms.at[b->reference.base];
  if (alternate_p(x, y, pm_levels_outside(nest->analysis, loop)))
    return PM_APART_IF_DISTINCT;
  if (!plain_base_p(nest, a) || !plain_base_p(nest, b))
    return !a->reference.base || !b->reference.base || pm_equal(x->name, y->name) ||
                   (x->kind == PM_ATOM_DATA && !x->name) || (y->kind == PM_ATOM_DATA && !y->name) ||
                   shares_pointer_p(nest, a->reference.address, b->reference.address)
               ? PM_UNKNOWN_KIN
               : PM_APART_IF_DISTINCT;
  if (x->node && y->node &&
      (pm_derived_p(nest->nest, x->node, y->node, 0) ||
       pm_derived_p(nest->nest, y->node, x->node, 0)))
    return PM_UNKNOWN_KIN;
  pm_levels own = pm_own_levels(&nest->analysis->loops[loop]);
  if (x->flags & y->flags & PM_NODE_OBJECT || excludes_p(nest, x, y) || excludes_p(nest, y, x) ||
      secluded_p(x, a, b, own) || secluded_p(y, b, a, own))
    return PM_APART;
  /* A condition could not tell two values of one variable apart. */
  bool namesakes = x->name && pm_equal(x->name, y->name) && x->node && y->node &&
                   nodes[x->node].edition != nodes[y->node].edition && !a->reference.memvar &&
                   !b->reference.memvar;
  return namesakes ? PM_UNKNOWN_KIN : PM_APART_IF_DISTINCT;
}
