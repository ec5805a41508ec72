/* An access runs as often as its guard holds.  If a[i] is loaded under two guards of the weights
   0.3 and 0.5, its weight is 0.8; the sum is capped at 1, as the guards may overlap. */
#include "analysis/weights.h"

#include "base/number.h"

bool pm_guessed_guard_p(const pm_node *node) {
  return node->op == PM_OP_GUARD && !(node->flags & PM_NODE_GIVEN) &&
         node->weight >= PM_COLD_WEIGHT && node->weight <= 1 - PM_COLD_WEIGHT;
}

double pm_access_weight(const pm_nest *weighted, const pm_access *access) {
  double weight = pm_guard_weight(weighted, weighted->nodes.at[access->node].guard);
  PM_EACH(twin, access->twins)
    weight = pm_min(1, weight + pm_guard_weight(weighted, weighted->nodes.at[*twin].guard));
  return weight;
}

pm_own_body pm_body_of(const pm_analysis *analysis, const pm_nest *weighted, uint32_t loop) {
  const pm_loop *facts = &weighted->loops.at[loop];
  pm_own_body body = {0};
  PM_EACH_NODE(ref, *facts) {
    const pm_node *node = &weighted->nodes.at[ref];
    if (pm_loop_of(analysis, ref) != (int)loop)
      ref = weighted->loops.at[pm_loop_of(analysis, ref)].end - 1;
    else if (node->op == PM_OP_CALL)
      body.calls |= pm_guard_weight(weighted, node->guard) >= PM_COLD_WEIGHT;
    else if (node->op == PM_OP_GUARD) {
      body.branches = true;
      body.guessed_branches |= !(facts->flags & PM_LOOP_PROFILED) && pm_guessed_guard_p(node);
    }
  }
  return body;
}
