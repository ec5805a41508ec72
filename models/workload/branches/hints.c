/* Two arrays become one when every use of the first is turned to the second. */
#include "workload/branches/branches.h"

#include "ir/copy.h"

#include <string.h>

pm_ref pm_hinted_array(const pm_nest *nest, const pm_size_input *input, const char *name) {
  pm_size_input array = *input;
  array.symbol = name;
  for (pm_ref ref = 1; ref < nest->nodes.count && ref < nest->loops.at[0].first; ref++)
    if (nest->nodes.at[ref].op == PM_OP_SYMBOL &&
        PM_TYPE_KIND(nest->nodes.at[ref].type) == PM_POINTER &&
        pm_input_names_symbol_p(&array, nest, nest->nodes.at[ref].name))
      return ref;
  return 0;
}

/* Operands come before their users, so the earlier symbol is the one that stays. */
static void join_arrays(pm_nest *nest, pm_ref a, pm_ref b) {
  pm_ref kept = a < b ? a : b;
  pm_ref gone = a < b ? b : a;
  PM_EACH(node, nest->nodes) {
    node->a = node->a == gone ? kept : node->a;
    node->b = node->b == gone ? kept : node->b;
    node->c = node->c == gone ? kept : node->c;
  }
}

const pm_nest *pm_join_same_arrays(pm_arena *arena, const pm_nest *nest,
                                   const pm_size_inputs *inputs) {
  pm_nest *copy = NULL;
  PM_EACH(input, *inputs) {
    bool same = pm_starts_with(input->symbol, PM_SAME) && input->text;
    pm_ref one = same ? pm_hinted_array(nest, input, input->symbol + strlen(PM_SAME)) : 0;
    pm_ref other = one ? pm_hinted_array(nest, input, input->text) : 0;
    if (!other)
      continue;
    copy = copy ? copy : pm_clone_nest(arena, nest);
    join_arrays(copy, one, other);
  }
  return copy ? copy : nest;
}
