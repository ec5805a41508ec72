/* The polynomials of analysis/ are made for costs, and are content to be right nearly always.  A
   proof needs more, so this file marks the nodes whose polynomials may differ from their values. */
#include "dependence/references.h"

/* Marks flow backwards only through PHI nodes, so each round settles one level of loops. */
enum { MAX_ROUNDS = 2 * PM_MAX_DEPTH + 2 };

static bool outside_p(const pm_analysis *analysis, int from, int loop) {
  return from >= 0 && (loop < 0 || !pm_within_p(analysis, (uint32_t)loop, (uint32_t)from));
}

/* Whether REF comes out of a loop whose count may be negative, which analysis/ takes at its word.
 */
static bool counted_roughly_p(const pm_dependences *nest, pm_ref ref, int loop) {
  const pm_analysis *analysis = nest->analysis;
  for (int from = pm_loop_of(analysis, ref); outside_p(analysis, from, loop);
       from = analysis->loops[from].parent)
    if (analysis->loops[from].trips && analysis->loops[from].trips->varies &&
        pm_value_in(analysis->values, ref, from)->varies & pm_own_levels(&analysis->loops[from]))
      return true;
  return false;
}

static uint32_t note_swap(pm_dependences *nest, const pm_work_node *work, const pm_poly *value) {
  uint32_t base = pm_poly_base(nest->algebra, value);
  if (PM_TYPE_KIND(work->node.type) != PM_POINTER || !base)
    return PM_DOUBT_SWAPPED_INT;
  pm_map_set(nest->arena, &nest->swapping, base, 1);
  if (nest->algebra->atoms.at[base].name)
    pm_map_set(nest->arena, &nest->swapping, pm_hash_string(nest->algebra->atoms.at[base].name), 1);
  return pm_poly_as_atom(value) ? PM_DOUBT_SWAPPED : PM_DOUBT_SWAPPED | PM_DOUBT_SWAPPED_INT;
}

/* A variable that trails a counter has another value in the first iteration. */
static uint32_t phi_doubts(pm_dependences *nest, pm_ref ref) {
  pm_values *values = nest->analysis->values;
  const pm_work_node *work = &values->nodes.at[ref];
  const pm_loop_info *info = &nest->analysis->loops[work->loop];
  const pm_poly *value = pm_value_in(values, ref, work->loop);
  if (pm_swapped_p(values, ref))
    return note_swap(nest, work, value);
  if (value->irregular & pm_own_levels(info) || info->wheels)
    return 0;
  for (int degree = 0; degree < PM_MAX_DEGREE && value->varies >> info->level & 1; degree++) {
    const pm_poly *slope;
    if (!pm_poly_split(nest->algebra, value, info->level, &value, &slope))
      return PM_DOUBT_INEXACT;
  }
  return pm_poly_equal_p(value, pm_value_in(values, work->node.a, info->parent)) ? 0
                                                                                 : PM_DOUBT_INEXACT;
}

static uint32_t base_of_access(pm_dependences *nest, pm_ref ref) {
  return pm_poly_base(nest->algebra, pm_address_of(nest->analysis->values, ref));
}

/* CHANGED holds 1 + the bases of the arrays of integers and pointers that the nest stores to. */
static uint32_t own_doubts(pm_dependences *nest, pm_ref ref, const pm_map *changed) {
  const pm_work_node *work = &nest->analysis->values->nodes.at[ref];
  const pm_node *node = &work->node;
  if (!pm_integral_p(node))
    return 0;
  bool narrow = PM_TYPE_BYTES(node->type) < 4 && PM_TYPE_KIND(node->type) != PM_BOOL;
  switch (node->op) {
  case PM_OP_CONST:
  case PM_OP_SYMBOL:
    return 0;
  case PM_OP_PHI:
    return phi_doubts(nest, ref);
  case PM_OP_LOAD:
    return !node->cell && pm_map_get(changed, 1 + base_of_access(nest, ref)) ? PM_DOUBT_STALE : 0;
  case PM_OP_SELECT:
    return outside_p(nest->analysis, pm_loop_of(nest->analysis, node->b), work->loop) ||
                   outside_p(nest->analysis, pm_loop_of(nest->analysis, node->c), work->loop)
               ? PM_DOUBT_INEXACT
               : 0;
  default:
    return narrow && work->loop >= 0 ? PM_DOUBT_INEXACT : 0;
  }
}

static uint32_t inherited_doubts(pm_dependences *nest, pm_ref ref) {
  const pm_work_node *work = &nest->analysis->values->nodes.at[ref];
  const pm_node *node = &work->node;
  if (work->same_as)
    return nest->doubts[work->same_as];
  if (!pm_integral_p(node) || node->op == PM_OP_STORE)
    return 0;
  if (node->op == PM_OP_LOAD) {
    uint32_t doubts = nest->doubts[node->a];
    bool table = PM_TYPE_KIND(node->type) == PM_POINTER;
    return table ? doubts : doubts ? PM_DOUBT_STALE : 0;
  }
  /* A variable with no formula is an atom of its own, whatever it is computed from. */
  if (node->op == PM_OP_PHI && work->value &&
      work->value->irregular & pm_own_levels(&nest->analysis->loops[work->loop]))
    return 0;
  uint32_t doubts = 0;
  for (pm_ref operands[] = {node->a, node->b, node->c}, i = 0; i < 3; i++)
    doubts |= nest->doubts[operands[i]] |
              (counted_roughly_p(nest, operands[i], work->loop) ? PM_DOUBT_INEXACT : 0);
  return doubts;
}

static bool root_p(const pm_node *node) {
  return node->op == PM_OP_STORE || node->op == PM_OP_EXIT || node->op == PM_OP_PHI ||
         node->op == PM_OP_OTHER || (node->op == PM_OP_CALL && !pm_harmless_call_p(node));
}

static void find_uses(pm_dependences *nest) {
  const pm_node *nodes = nest->nest->nodes.at;
  PM_EACH(node, nest->nest->nodes)
    nest->live[node->op == PM_OP_PHI ? node->b : 0] = true;
  PM_EACH(loop, nest->nest->loops) {
    nest->live[loop->guard] = true;
    nest->uses[loop->guard]++;
  }
  for (pm_ref ref = nest->nest->nodes.count; ref-- > 1;) {
    const pm_node *node = &nodes[ref];
    nest->live[ref] |= root_p(node);
    if (!nest->live[ref])
      continue;
    pm_ref operands[] = {node->a, node->op == PM_OP_LOAD ? 0 : node->b, node->c,
                         root_p(node) ? node->guard : 0};
    for (size_t i = 0; i < PM_COUNT_OF(operands); i++) {
      nest->live[operands[i]] = true;
      nest->uses[operands[i]]++;
    }
  }
}

void pm_find_doubts(pm_dependences *nest) {
  uint32_t count = nest->analysis->values->nodes.count;
  nest->doubts = PM_NEW(nest->arena, uint8_t, count);
  nest->live = PM_NEW(nest->arena, bool, count);
  nest->uses = PM_NEW(nest->arena, uint32_t, count);
  find_uses(nest);
  pm_map changed = {0};
  for (pm_ref ref = 1; ref < nest->nest->nodes.count; ref++) {
    const pm_node *node = &nest->nest->nodes.at[ref];
    if (node->op == PM_OP_STORE && PM_TYPE_KIND(node->type) != PM_FLOAT && !node->cell)
      pm_map_set(nest->arena, &changed, 1 + base_of_access(nest, ref), 1);
  }
  for (pm_ref ref = 1; ref < count; ref++)
    nest->doubts[ref] = (uint8_t)own_doubts(nest, ref, &changed);
  /* The lowering looks at the conditions once sizes are bound, when no atom may be added. */
  for (pm_ref ref = 1; ref < nest->nest->nodes.count; ref++)
    if (nest->nest->nodes.at[ref].op == PM_OP_GUARD)
      pm_value_in(nest->analysis->values, ref, pm_loop_of(nest->analysis, ref));
  bool settled = false;
  for (int round = 0; round < MAX_ROUNDS && !settled; round++) {
    settled = true;
    for (pm_ref ref = 1; ref < count; ref++) {
      uint32_t doubts = nest->doubts[ref] | inherited_doubts(nest, ref);
      settled &= doubts == nest->doubts[ref];
      nest->doubts[ref] = (uint8_t)doubts;
    }
  }
  for (pm_ref ref = 1; ref < count && !settled; ref++)
    nest->doubts[ref] |= PM_DOUBT_INEXACT;
}
