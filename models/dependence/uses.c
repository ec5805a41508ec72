/* Which nodes use which, and which rest on pointers that a loop exchanges. */
#include "dependence/references.h"

/* Marks flow backwards only through PHI nodes, so each round settles one level of loops. */
enum { MAX_ROUNDS = 2 * PM_MAX_DEPTH + 2 };

static bool root_p(const pm_node *node) {
  return node->op == PM_OP_STORE || node->op == PM_OP_EXIT || node->op == PM_OP_PHI ||
         node->op == PM_OP_OTHER || (node->op == PM_OP_CALL && !pm_harmless_call_p(node));
}

static void note_use(pm_dependences *nest, pm_ref ref, pm_ref user) {
  nest->live[ref] = true;
  nest->uses[ref]++;
  if (user > nest->last_user[ref])
    nest->last_user[ref] = user;
  if (!nest->first_user[ref] || user < nest->first_user[ref])
    nest->first_user[ref] = user;
}

/* Facts of format 1 do not list their results, so any variable may be one. */
static void note_results(pm_dependences *nest) {
  const pm_nest *facts = nest->nest;
  PM_EACH(result, facts->results) {
    nest->live[result->value] = true;
    nest->last_user[result->value] = facts->nodes.count;
  }
  for (pm_ref ref = 1; !facts->surveyed && ref < facts->nodes.count; ref++)
    if (facts->nodes.at[ref].op == PM_OP_PHI && !pm_loop_of(nest->analysis, ref) &&
        !pm_induction_phi_p(nest->values, ref))
      nest->last_user[pm_last_value(nest, ref)] = facts->nodes.count;
}

void pm_find_uses(pm_dependences *nest) {
  const pm_node *nodes = nest->nest->nodes.at;
  uint32_t count = nest->nest->nodes.count;
  nest->live = PM_NEW(nest->arena, bool, count);
  nest->uses = PM_NEW(nest->arena, uint32_t, count);
  nest->first_user = PM_NEW(nest->arena, pm_ref, count);
  nest->last_user = PM_NEW(nest->arena, pm_ref, count);
  note_results(nest);
  PM_EACH(node, nest->nest->nodes)
    nest->live[node->op == PM_OP_PHI ? node->b : 0] = true;
  PM_EACH(loop, nest->nest->loops)
    note_use(nest, loop->guard, loop->first);
  for (pm_ref ref = count; ref-- > 1;) {
    const pm_node *node = &nodes[ref];
    nest->live[ref] |= root_p(node);
    pm_ref operands[] = {node->a, node->op == PM_OP_LOAD ? 0 : node->b, node->c,
                         root_p(node) ? node->guard : 0};
    for (size_t i = 0; i < PM_COUNT_OF(operands) && nest->live[ref]; i++)
      note_use(nest, operands[i], ref);
  }
}

uint32_t pm_use_count(const pm_dependences *nest, pm_ref ref) {
  return nest->uses[ref];
}

bool pm_outlives_p(const pm_dependences *nest, pm_ref ref, uint32_t loop) {
  const pm_loop *range = &nest->nest->loops.at[loop];
  return nest->last_user[ref] >= range->end ||
         (nest->first_user[ref] && nest->first_user[ref] < range->first);
}

bool pm_used_between_p(const pm_dependences *nest, pm_ref ref, pm_ref first, pm_ref end) {
  for (pm_ref user = first; user < end && user <= nest->last_user[ref]; user++) {
    const pm_node *node = &nest->nest->nodes.at[user];
    if (nest->live[user] && (node->a == ref || node->b == ref || node->c == ref))
      return true;
  }
  return false;
}

pm_ref pm_last_value(const pm_dependences *nest, pm_ref phi) {
  pm_ref next = nest->nest->nodes.at[phi].b;
  uint32_t loop = (uint32_t)pm_loop_of(nest->analysis, phi);
  return nest->analysis->loops[loop].tests_first || next > nest->limits[loop].test ? phi : next;
}

static bool rests_on_exchange_p(const pm_dependences *nest, pm_ref ref) {
  const pm_work_node *work = &nest->analysis->nodes.at[ref];
  if (work->same_as)
    return nest->first_round[work->same_as];
  if (!pm_integral_p(&work->node) || work->node.op == PM_OP_STORE || work->node.op == PM_OP_SYMBOL)
    return false;
  if (work->node.op == PM_OP_PHI && work->value && pm_swapped_phi_p(nest->analysis, ref) &&
      !(work->value->varies & pm_own_levels(&nest->analysis->loops[work->loop])))
    return true;
  /* A variable with no formula is an atom of its own, whatever it is computed from. */
  if (work->node.op == PM_OP_PHI && work->value && PM_TYPE_KIND(work->node.type) != PM_POINTER &&
      work->value->irregular & pm_own_levels(&nest->analysis->loops[work->loop]))
    return false;
  return nest->first_round[work->node.a] ||
         (work->node.op != PM_OP_LOAD &&
          (nest->first_round[work->node.b] || nest->first_round[work->node.c]));
}

void pm_find_first_rounds(pm_dependences *nest) {
  uint32_t count = nest->analysis->nodes.count;
  nest->first_round = PM_NEW(nest->arena, bool, count);
  bool settled = false;
  for (int round = 0; round < MAX_ROUNDS && !settled; round++) {
    settled = true;
    for (pm_ref ref = 1; ref < count; ref++)
      if (!nest->first_round[ref] && rests_on_exchange_p(nest, ref)) {
        nest->first_round[ref] = true;
        settled = false;
      }
  }
  for (pm_ref ref = 1; ref < count && !settled; ref++)
    nest->first_round[ref] = true;
}

bool pm_first_round_p(const pm_dependences *nest, pm_ref ref) {
  return nest->first_round[ref];
}
