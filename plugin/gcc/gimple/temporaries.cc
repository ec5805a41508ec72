/* std::min, max and clamp take and return references.  When the facts are taken, their arguments
   are still stored in temporaries and the result is loaded through a choice of addresses:

       t = i - 1;  u = 0;  p = t < u ? &u : &t;  ... = a[*p];

   The load becomes a choice of loads.  Then a scalar that lives within an iteration, and is only
   loaded and stored, gives way to the values stored in it: a[i - 1 < 0 ? 0 : i - 1]. */
#include "gcc/gimple/lower.h"

namespace {

const int max_choice_depth = 4;

/* The kinds of variable in `scoped`. */
enum : uint32_t { SCALAR = 1, AGGREGATE };

/* Whether whatever runs under the guard INNER does so under OUTER. */
bool within_p(const pm_node *nodes, pm_ref inner, pm_ref outer) {
  while (inner != outer && (nodes[inner].op == PM_OP_GUARD || nodes[inner].op == PM_OP_AND))
    inner = nodes[inner].a;
  return inner == outer || !outer;
}

/* What the nest does with a variable. */
struct uses {
  pm_ref store; /* its only one */
  bool kept;
};

} // namespace

pm_ref pm_lowerer::chosen_operand(pm_address where, tree reference, const gimple *statement) {
  pm_node choice = node(where.base);
  if (choice.op != PM_OP_SELECT || where.offset || choice_depth >= max_choice_depth)
    return 0;
  pm_node test = node(node(choice.a).op == PM_OP_GUARD ? node(choice.a).a : choice.a);
  test = test.op == PM_OP_AND ? node(test.b) : test;
  test = test.op == PM_OP_NOT ? node(test.a) : test;
  /* Both have been read to compare them, so both may be read again. */
  if (test.op < PM_OP_LT || test.op > PM_OP_NE ||
      node(test.a).type != pm_type_of(TREE_TYPE(reference)))
    return 0;
  choice_depth++;
  pm_ref arms[] = {choice.b, choice.c};
  for (pm_ref &arm : arms)
    arm = memory_at(PM_OP_LOAD, {arm, 0}, reference, 0, statement);
  choice_depth--;
  return operation(PM_OP_SELECT, TREE_TYPE(reference), choice.a, arms[0], arms[1]);
}

void pm_lowerer::end_lifetime(tree variable) {
  if (VAR_P(variable) && !is_global_var(variable))
    pm_map_set(arena, &scoped, object(variable),
               is_gimple_reg_type(TREE_TYPE(variable)) ? SCALAR : AGGREGATE);
}

void pm_lowerer::drop_temporaries() {
  if (!scoped.count)
    return;
  pm_node *nodes = builder.nest->nodes.at;
  uint32_t count = builder.nest->nodes.count;
  bool *live = PM_NEW(arena, bool, count);
  uses *of = PM_NEW(arena, uses, count);
  /* A node that counts as from outside is left out if nothing uses it. */
  for (pm_ref ref = 1; ref < count; ref++)
    live[nodes[ref].b] |= nodes[ref].op == PM_OP_PHI;
  PM_EACH(result, builder.nest->results)
    live[result->value] = true;
  for (pm_ref ref = count; ref-- > 1;) {
    const pm_node &each = nodes[ref];
    bool of_addresses =
        each.op == PM_OP_SELECT && PM_TYPE_KIND(each.type) == PM_POINTER &&
        (pm_map_get(&scoped, each.b) == SCALAR || pm_map_get(&scoped, each.c) == SCALAR ||
         nodes[each.b].op == PM_OP_SELECT || nodes[each.c].op == PM_OP_SELECT);
    if (of_addresses && !live[ref]) {
      builder.outside.at[ref] = true;
      continue;
    }
    live[each.a] = live[each.b] = live[each.c] = true;
    of[each.a].kept |=
        each.value || !pm_access_node_p(&each) || (each.op == PM_OP_STORE && of[each.a].store);
    of[each.a].store = each.op == PM_OP_STORE ? ref : of[each.a].store;
    of[each.b].kept = of[each.c].kept = true;
  }
  for (pm_ref ref = 1; ref < count; ref++) {
    const pm_node &store = nodes[of[nodes[ref].a].store];
    if (nodes[ref].op == PM_OP_LOAD)
      of[nodes[ref].a].kept |= store.type != nodes[ref].type || of[nodes[ref].a].store > ref ||
                               !within_p(nodes, nodes[ref].guard, store.guard);
  }
  pm_ref *value = PM_NEW(arena, pm_ref, count);
  for (pm_ref ref = 0; ref < count; ref++) {
    const pm_node &each = nodes[ref];
    bool gone =
        pm_access_node_p(&each) && pm_map_get(&scoped, each.a) == SCALAR && !of[each.a].kept;
    value[ref] = gone && each.op == PM_OP_LOAD ? value[nodes[of[each.a].store].b] : ref;
    builder.outside.at[ref] |= gone;
  }
  for (pm_ref ref = 1; ref < count; ref++)
    for (pm_ref *operand : {&nodes[ref].a, &nodes[ref].b, &nodes[ref].c})
      *operand = value[*operand];
  PM_EACH(result, builder.nest->results)
    result->value = value[result->value];
}
