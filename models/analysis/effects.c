/* What may change memory between two loads of one address. */
#include "analysis/effects.h"

#include "analysis/roots.h"

#include <string.h>

enum { MAX_ROOT_DEPTH = 6 };

bool pm_called_p(const pm_node *node, const char *stem) {
  if (node->op != PM_OP_CALL || !pm_starts_with(node->name, stem))
    return false;
  const char *suffix = node->name + strlen(stem);
  return !*suffix || pm_equal(suffix, "f") || pm_equal(suffix, "l");
}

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

pm_indices pm_list_changes(pm_arena *arena, const pm_nest *nest) {
  pm_indices changes = {0};
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (pm_changes_memory_p(&nest->nodes.at[ref]))
      *PM_PUSH(arena, changes) = ref;
  return changes;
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
