/* Tells what a loop carries from one iteration to the next, for the estimate of its time.  With
   i++, s += a[i], x = x * x + c and swap(p, q) in a loop, i is an induction, as it has a formula; s
   is a reduction, as one associative operation leads to its next value and nothing else reads it; p
   and q are swapped; and x is a recurrence.  dependence/scalars.c has the proof. */
#include "analysis/values.h"

enum {
  MAX_SWAPPED = 4, /* variables that rotate their values */
  MAX_CHAIN_NODES = 4096,
};

pm_ref pm_next_of(const pm_analysis *analysis, pm_ref phi) {
  pm_ref ref = analysis->nodes.at[phi].node.b;
  for (int i = 0; i < MAX_SWAPPED && analysis->nodes.at[ref].same_as; i++)
    ref = analysis->nodes.at[ref].same_as;
  return ref;
}

bool pm_swapped_phi_p(const pm_analysis *analysis, pm_ref phi) {
  pm_ref ref = phi;
  for (int steps = 0; steps < MAX_SWAPPED; steps++) {
    ref = pm_next_of(analysis, ref);
    const pm_work_node *work = &analysis->nodes.at[ref];
    if (work->node.op != PM_OP_PHI || work->loop != analysis->nodes.at[phi].loop)
      return false;
    if (ref == phi)
      return steps > 0;
  }
  return false;
}

typedef struct chain {
  const pm_values *values;
  pm_ref phi;
  pm_op op;
  uint32_t fuel;
  pm_map members; /* the nodes on the way from the PHI to its next value */
} chain;

/* Whether REF is the PHI, or one of PATH's inner PHIs, combined with other values by one
   associative operation. */
static bool accumulates_p(chain *path, pm_ref ref) {
  const pm_node *node = &path->values->nodes.at[ref].node;
  if (pm_map_get(&path->members, ref))
    return true;
  if (ref <= path->phi || !path->fuel)
    return false;
  path->fuel--;
  pm_arena *arena = path->values->algebra->arena;
  pm_op op = node->op == PM_OP_SUB ? PM_OP_ADD : (pm_op)node->op;
  bool found = false;
  if (op == PM_OP_PHI) {
    if (!accumulates_p(path, node->a))
      return false;
    pm_map_set(arena, &path->members, ref, 1);
    return accumulates_p(path, node->b);
  }
  if (op == PM_OP_SELECT) {
    found = accumulates_p(path, node->b) && accumulates_p(path, node->c);
  } else if ((op == PM_OP_ADD || op == PM_OP_MUL || (op >= PM_OP_MIN && op <= PM_OP_XOR)) &&
             (path->op == PM_OP_NONE || path->op == op)) {
    pm_op before = path->op;
    path->op = op;
    bool left = accumulates_p(path, node->a);
    found = left != accumulates_p(path, node->b) && (left || node->op != PM_OP_SUB);
    path->op = found ? op : before;
  }
  if (found)
    pm_map_set(arena, &path->members, ref, 1);
  return found;
}

/* Whether a partial result is used for anything but the result. */
static bool leaks_p(const chain *path, const pm_loop *loop) {
  PM_EACH_NODE(ref, *loop) {
    const pm_node *node = &path->values->nodes.at[ref].node;
    if (!pm_map_get(&path->members, ref) &&
        (pm_map_get(&path->members, node->a) || pm_map_get(&path->members, node->b) ||
         pm_map_get(&path->members, node->c)))
      return true;
  }
  return false;
}

bool pm_induction_phi_p(pm_values *values, pm_ref phi) {
  const pm_analysis *analysis = values->analysis;
  const pm_work_node *work = &values->nodes.at[phi];
  if (work->node.op != PM_OP_PHI || !pm_integral_p(&work->node) || pm_swapped_phi_p(analysis, phi))
    return false;
  const pm_poly *value = pm_value_of(values, phi);
  return !(value->irregular & pm_own_levels(&analysis->loops[work->loop])) && !value->approximate;
}

pm_carried pm_carried_by(pm_values *values, pm_ref phi) {
  const pm_work_node *work = &values->nodes.at[phi];
  if (pm_swapped_phi_p(values->analysis, phi))
    return (pm_carried){PM_CARRIED_SWAP, PM_OP_NONE};
  if (pm_induction_phi_p(values, phi))
    return (pm_carried){PM_CARRIED_INDUCTION, PM_OP_NONE};
  chain path = {.values = values, .phi = phi, .fuel = MAX_CHAIN_NODES};
  pm_map_set(values->algebra->arena, &path.members, phi, 1);
  if (!accumulates_p(&path, work->node.b) || path.op == PM_OP_NONE ||
      leaks_p(&path, &values->analysis->nest->loops.at[work->loop]))
    return (pm_carried){PM_CARRIED_RECURRENCE, PM_OP_NONE};
  return (pm_carried){PM_CARRIED_REDUCTION, path.op};
}
