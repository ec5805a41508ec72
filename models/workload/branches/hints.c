/* Two arrays become one when every use of the first is turned to the second.  Branches are in
   branches.c. */
#include "workload/branches/hints.h"

#include "workload/given/matching.h"

#include <string.h>

static void *duplicate(pm_arena *arena, const void *items, uint32_t count, size_t size) {
  void *copy = pm_alloc(arena, count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

#define UNSHARE(arena, array)                                                                      \
  ((array).at = duplicate((arena), (array).at, (array).count, sizeof(__typeof__(*(array).at))))

static pm_nest *copy_of(pm_arena *arena, const pm_nest *nest) {
  pm_nest *copy = duplicate(arena, nest, 1, sizeof *nest);
  UNSHARE(arena, copy->nodes);
  UNSHARE(arena, copy->loops);
  PM_EACH(loop, copy->loops) {
    UNSHARE(arena, loop->versions);
    PM_EACH(version, loop->versions)
      UNSHARE(arena, version->insns);
  }
  return copy;
}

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

const pm_nest *pm_apply_hints(pm_arena *arena, const pm_nest *nest, pm_priors priors,
                              const pm_size_inputs *inputs) {
  const pm_odds *odds = pm_given_odds(arena, nest, priors, inputs);
  pm_nest *copy = odds ? copy_of(arena, nest) : NULL;
  if (odds)
    pm_apply_odds(arena, odds, copy);
  PM_EACH(input, *inputs) {
    bool same = pm_starts_with(input->symbol, PM_SAME) && input->text;
    pm_ref one = same ? pm_hinted_array(nest, input, input->symbol + strlen(PM_SAME)) : 0;
    pm_ref other = one ? pm_hinted_array(nest, input, input->text) : 0;
    if (!other)
      continue;
    copy = copy ? copy : copy_of(arena, nest);
    join_arrays(copy, one, other);
  }
  return copy ? copy : nest;
}
