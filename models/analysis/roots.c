/* Follows an address back through its subscripts and offsets.  The root of &a[i + 1] is the symbol
   a.  In a time loop that exchanges a and b it is the PHI of a, though the polynomial names the
   pointer that a starts with. */
#include "analysis/roots.h"

#include "base/number.h"

/* Operations followed from an address, and distinct subscripted members tried against a memvar. */
enum { MAX_STEPS = 64, MAX_MEMBERS = 256 };

static const pm_node *node_at(const pm_analysis *analysis, pm_ref ref) {
  return &analysis->nodes.at[ref].node;
}

static bool pointer_p(const pm_analysis *analysis, pm_ref ref) {
  return PM_TYPE_KIND(node_at(analysis, ref)->type) == PM_POINTER;
}

/* Returns the pointer that REF is an offset from by one operation, or 0. */
static pm_ref derived_from(const pm_analysis *analysis, pm_ref ref) {
  const pm_work_node *work = &analysis->nodes.at[ref];
  const pm_node *node = &work->node;
  switch (node->op) {
  case PM_OP_LOAD:
    return work->same_as;
  case PM_OP_PHI:
    return pm_swapped_phi_p(analysis, ref) ? 0 : node->a;
  case PM_OP_ADD:
  case PM_OP_SUB:
  case PM_OP_INDEX:
  case PM_OP_CONVERT:
    return pointer_p(analysis, node->a) ? node->a : 0;
  default:
    return 0;
  }
}

pm_ref pm_pointer_root(const pm_analysis *analysis, pm_ref ref) {
  for (int steps = 0; steps < MAX_STEPS && derived_from(analysis, ref); steps++)
    ref = derived_from(analysis, ref);
  return ref;
}

pm_ref pm_access_root(const pm_analysis *analysis, pm_ref access) {
  pm_ref root = access;
  for (int tables = 0;
       tables < PM_MAX_DEPTH && (!tables || node_at(analysis, root)->op == PM_OP_LOAD); tables++)
    root = pm_pointer_root(analysis, node_at(analysis, root)->a);
  return root;
}

/* Returns the declared size of the array that the load or store ACCESS subscripts, or 0. */
static double declared_bytes(const pm_analysis *analysis, pm_ref access) {
  double bytes = 0;
  for (const pm_node *index = node_at(analysis, node_at(analysis, access)->a);
       index->op == PM_OP_INDEX; index = node_at(analysis, index->a)) {
    const pm_node *size = node_at(analysis, index->c);
    bytes = size->op == PM_OP_CONST ? pm_max(0, (double)index->value * (double)size->value) : 0;
  }
  return bytes;
}

/* Returns the bytes that ACCESS can reach from its constant offset on, or 0 if they are unknown or
   it starts from elsewhere than its root. */
static double member_bytes(const pm_analysis *analysis, pm_ref access, bool *from_root) {
  pm_ref start = node_at(analysis, access)->a;
  bool subscripted = node_at(analysis, start)->op == PM_OP_INDEX;
  while (node_at(analysis, start)->op == PM_OP_INDEX)
    start = node_at(analysis, start)->a;
  pm_ref same_as = analysis->nodes.at[start].same_as;
  *from_root = (same_as ? same_as : start) == pm_access_root(analysis, access);
  return subscripted ? declared_bytes(analysis, access)
                     : PM_TYPE_BYTES(node_at(analysis, access)->type);
}

bool pm_separate_members_p(const pm_analysis *analysis, pm_ref a, pm_ref b) {
  bool a_first = node_at(analysis, a)->value < node_at(analysis, b)->value;
  pm_ref first = a_first ? a : b;
  pm_ref second = a_first ? b : a;
  bool first_direct;
  bool second_direct;
  double bytes = member_bytes(analysis, first, &first_direct);
  member_bytes(analysis, second, &second_direct);
  return first_direct && second_direct && bytes > 0 &&
         (double)node_at(analysis, first)->value + bytes <=
             (double)node_at(analysis, second)->value;
}

typedef struct member {
  pm_ref access, root;
} member;

bool *pm_find_variables(pm_arena *arena, const pm_analysis *analysis) {
  const pm_nest *nest = analysis->nest;
  bool *variable = PM_NEW(arena, bool, nest->nodes.count);
  PM_ARRAY(member) members = {0};
  pm_map seen = {0};
  bool *chosen = PM_NEW(arena, bool, analysis->nodes.count); /* as std::max does */
  PM_EACH(node, nest->nodes)
    if (node->op == PM_OP_SELECT && PM_TYPE_KIND(node->type) == PM_POINTER)
      chosen[pm_pointer_root(analysis, node->b)] = chosen[pm_pointer_root(analysis, node->c)] =
          true;
  for (pm_ref ref = 1; ref < nest->nodes.count && members.count < MAX_MEMBERS; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (!pm_access_node_p(node) || node->memvar)
      continue;
    pm_ref root = pm_pointer_root(analysis, node->a);
    uint64_t key =
        pm_hash_mix(pm_hash_mix(root, (uint64_t)node->value), nest->nodes.at[node->a].op);
    if (pm_map_add(arena, &seen, key))
      *PM_PUSH(arena, members) = (member){ref, root};
  }
  for (pm_ref ref = 1; ref < nest->nodes.count && members.count < MAX_MEMBERS; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    variable[ref] = pm_access_node_p(node) && node->memvar;
    pm_ref root = variable[ref] ? pm_pointer_root(analysis, node->a) : 0;
    variable[ref] &= !chosen[root];
    for (uint32_t i = 0; variable[ref] && i < members.count; i++)
      variable[ref] =
          members.at[i].root != root || pm_separate_members_p(analysis, ref, members.at[i].access);
  }
  return variable;
}
