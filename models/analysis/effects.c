/* Finds what may change memory between two loads of one address.  A call may change anything.  A
   store does not if its type cannot alias the load's, if it goes to another member, or if its
   pointer cannot have been made from the load's.  So a[i] = 0.0 leaves an int *n alone, and f()
   does not. */
#include "analysis/effects.h"

#include "analysis/making.h"
#include "analysis/roots.h"

/* Stores and calls that are looked at for one nest; later loads may see any of them. */
enum { MAX_LOOKS = 1 << 20, MAX_ROOT_DEPTH = 6 };

bool pm_types_alias_p(const pm_node *first, const pm_node *second) {
  pm_type a = first->type;
  pm_type b = second->type;
  pm_type types[] = {a, b};
  if ((first->flags | second->flags) & PM_NODE_PUNS)
    return true;
  for (int i = 0; i < 2; i++) {
    pm_kind kind = PM_TYPE_KIND(types[i]);
    if (kind == PM_AGGREGATE || PM_TYPE_BYTES(types[i]) == 1)
      return true;
    types[i] = kind == PM_UINT ? PM_INT : kind == PM_COMPLEX ? PM_FLOAT : kind;
  }
  bool scalars = PM_TYPE_BYTES(a) <= 8 && PM_TYPE_BYTES(b) <= 8;
  return types[0] == types[1] &&
         (types[0] != PM_INT || !scalars || PM_TYPE_BYTES(a) == PM_TYPE_BYTES(b));
}

bool pm_derived_p(const pm_nest *nest, pm_ref symbol, pm_ref source, int depth) {
  const pm_node *node = &nest->nodes.at[symbol];
  if (symbol == source || depth == MAX_ROOT_DEPTH)
    return true;
  for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0; i < 3; i++)
    if (operands[i] && pm_derived_p(nest, operands[i], source, depth + 1))
      return true;
  return false;
}

/* Whether the roots A and B may lead to one array.  That two symbols do not is a condition which
   the dependence tests state. */
static bool related_p(const pm_values *values, pm_ref a, pm_ref b, int depth) {
  const pm_analysis *analysis = values->analysis;
  const pm_node *first = &values->nodes.at[a].node;
  if (a == b || depth >= MAX_ROOT_DEPTH)
    return true;
  if (first->op == PM_OP_SYMBOL)
    return values->nodes.at[b].node.op == PM_OP_SYMBOL
               ? pm_derived_p(analysis->nest, a, b, 0) || pm_derived_p(analysis->nest, b, a, 0)
               : related_p(values, b, a, depth + 1);
  if (first->op == PM_OP_SELECT)
    return related_p(values, pm_pointer_root(analysis, first->b), b, depth + 1) ||
           related_p(values, pm_pointer_root(analysis, first->c), b, depth + 1);
  if (first->op != PM_OP_PHI || !pm_swapped_phi_p(values->analysis, a))
    return true;
  pm_ref mate = a;
  do {
    if (related_p(values, pm_pointer_root(analysis, values->nodes.at[mate].node.a), b, depth + 1))
      return true;
    mate = pm_next_of(values->analysis, mate);
  } while (mate != a);
  return false;
}

bool pm_may_change_p(const pm_values *values, pm_ref change, pm_ref load) {
  const pm_analysis *analysis = values->analysis;
  const pm_node *node = &values->nodes.at[change].node;
  const pm_node *read = &values->nodes.at[load].node;
  bool stores = node->op == PM_OP_STORE;
  if (!stores && !pm_block_call_p(node))
    return true;
  if (stores && node->memvar && node->memvar == read->memvar)
    return true;
  bool typed_apart = stores && !pm_types_alias_p(node, read);
  if (typed_apart && !(node->memvar && read->memvar))
    return false;
  bool pointer = PM_TYPE_KIND(read->type) == PM_POINTER;
  pm_ref written = pm_pointer_root(analysis, node->a);
  pm_ref root = pm_pointer_root(analysis, read->a);
  if (stores && written == root)
    return !pm_separate_members_p(analysis, change, load);
  bool number = PM_TYPE_KIND(node->type) < PM_POINTER || PM_TYPE_KIND(node->type) == PM_FLOAT;
  if (pointer ? stores && number && !((node->flags | read->flags) & PM_NODE_PUNS) : typed_apart)
    return false;
  if (values->nodes.at[written].node.op == PM_OP_LOAD && pointer && !stores)
    return false; /* it fills a row, not the table */
  return related_p(values, pm_access_root(analysis, change), pm_access_root(analysis, load), 0) &&
         (values->nodes.at[written].node.op == PM_OP_LOAD) ==
             (values->nodes.at[root].node.op == PM_OP_LOAD);
}

pm_epoch pm_epoch_of(pm_values *values, pm_ref load) {
  const pm_nest *nest = values->analysis->nest;
  int own = values->nodes.at[load].loop;
  pm_epoch epoch = {-1, -1, 0};
  if (values->making->looks > MAX_LOOKS)
    return (pm_epoch){own, own, load};
  values->making->looks += values->making->changes.count;
  PM_EACH(change, values->making->changes) {
    if (!pm_may_change_p(values, *change, load))
      continue;
    int around = own;
    while (*change < nest->loops.at[around].first || *change >= nest->loops.at[around].end)
      around = values->analysis->loops[around].parent;
    const pm_node *node = &nest->nodes.at[*change];
    int *innermost =
        node->op == PM_OP_STORE || pm_block_call_p(node) ? &epoch.loop : &epoch.calling;
    *innermost = around > *innermost ? around : *innermost;
    epoch.after = *change < load ? *change : epoch.after;
  }
  return epoch;
}
