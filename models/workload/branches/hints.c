/* Arrays become one when every use of them is turned to the earliest, since operands must come
   before their users.  With a = b and b = c, all three are one. */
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

/* Returns the array that REF is.  EARLIER has, by node, one that it was said to be, or 0. */
static pm_ref first_of(const pm_ref *earlier, pm_ref ref) {
  while (earlier[ref])
    ref = earlier[ref];
  return ref;
}

const pm_nest *pm_join_same_arrays(pm_arena *arena, const pm_nest *nest,
                                   const pm_size_inputs *inputs) {
  pm_ref *earlier = NULL;
  PM_EACH(input, *inputs) {
    bool same = pm_starts_with(input->symbol, PM_SAME) && input->text;
    pm_ref one = same ? pm_hinted_array(nest, input, input->symbol + strlen(PM_SAME)) : 0;
    pm_ref other = one ? pm_hinted_array(nest, input, input->text) : 0;
    if (!other)
      continue;
    earlier = earlier ? earlier : PM_NEW(arena, pm_ref, nest->nodes.count);
    one = first_of(earlier, one);
    other = first_of(earlier, other);
    if (one != other)
      earlier[one > other ? one : other] = one > other ? other : one;
  }
  if (!earlier)
    return nest;
  pm_nest *copy = pm_clone_nest(arena, nest);
  PM_EACH(node, copy->nodes) {
    node->a = first_of(earlier, node->a);
    node->b = first_of(earlier, node->b);
    node->c = first_of(earlier, node->c);
  }
  return copy;
}
