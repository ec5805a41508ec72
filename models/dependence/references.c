/* Gathers the loads and stores of a nest for the dependence tests. */
#include "dependence/references.h"

/* Pairs of references tested for one nest.  Each takes some tens of microseconds. */
enum { MAX_TESTS = 20000 };
/* Nodes between the load and the store of an update. */
enum { MAX_UPDATE_NODES = 1000 };

uint32_t pm_common_loop(const pm_analysis *analysis, uint32_t a, uint32_t b) {
  while (!pm_within_p(analysis, b, a) && analysis->loops[a].parent >= 0)
    a = (uint32_t)analysis->loops[a].parent;
  return a;
}

static void find_declared(pm_dependences *nest, pm_site *site) {
  const pm_node *nodes = nest->nest->nodes.at;
  pm_ref ref = nodes[site->reference.node].a;
  for (int i = 0; i < PM_MAX_SUBSCRIPTS && nodes[ref].op == PM_OP_INDEX; i++, ref = nodes[ref].a) {
    const pm_node *index = &nodes[ref];
    if (index->value <= 0 || nodes[index->c].op != PM_OP_CONST || nest->doubts[index->b])
      continue;
    const pm_poly *value = pm_value_in(nest->analysis->values, index->b, (int)site->reference.loop);
    if (!value->approximate)
      *PM_PUSH(nest->arena, site->declared) =
          (pm_declared){value, (double)index->value, (double)nodes[index->c].value};
  }
}

static uint64_t site_key(const pm_site *site, bool write) {
  const pm_reference *reference = &site->reference;
  uint64_t key = pm_hash_mix(pm_poly_hash(reference->address), reference->loop);
  key = pm_hash_mix(key, (uint64_t)reference->bytes << 8 | site->doubts << 1 | write);
  return reference->exact ? key : pm_hash_mix(key, write == reference->write ? reference->node : 0);
}

static pm_site new_site(pm_dependences *nest, pm_ref ref) {
  const pm_node *node = &nest->nest->nodes.at[ref];
  const pm_poly *address = pm_address_of(nest->analysis->values, ref);
  uint32_t base = pm_poly_base(nest->algebra, address);
  uint32_t loop = (uint32_t)pm_loop_of(nest->analysis, ref);
  uint32_t doubts = nest->doubts[node->a];
  /* An address straight out of an inner loop has not been through any node that could be marked. */
  int home = pm_loop_of(nest->analysis, node->a);
  if (home >= 0 && !pm_within_p(nest->analysis, loop, (uint32_t)home))
    doubts |= PM_DOUBT_INEXACT;
  bool exact = !address->approximate && PM_TYPE_BYTES(node->type) &&
               !(doubts & (PM_DOUBT_INEXACT | PM_DOUBT_STALE));
  return (pm_site){.reference = {.address = address,
                                 .array = nest->algebra->atoms.at[base].name,
                                 .node = ref,
                                 .loop = loop,
                                 .bytes = PM_TYPE_BYTES(node->type),
                                 .base = base,
                                 .write = node->op == PM_OP_STORE,
                                 .exact = exact,
                                 .swapped = doubts & (PM_DOUBT_SWAPPED | PM_DOUBT_SWAPPED_INT)},
                   .guard = node->guard,
                   .cell = node->cell,
                   .doubts = doubts,
                   .kind = PM_TYPE_KIND(node->type)};
}

static void add_site(pm_dependences *nest, pm_ref ref, pm_map *seen) {
  pm_site site = new_site(nest, ref);
  uint64_t key = site_key(&site, site.reference.write);
  uint32_t twin = pm_map_get(seen, key);
  if (!twin) {
    find_declared(nest, &site);
    *PM_PUSH(nest->arena, nest->sites) = site;
    pm_map_set(nest->arena, seen, key, twin = nest->sites.count);
  } else if (nest->sites.at[twin - 1].guard != site.guard) {
    pm_site *first = &nest->sites.at[twin - 1];
    first->guard = site.reference.write ? first->guard : 0;
    first->declared.count = 0;
  }
  nest->site_of[ref] = twin;
}

/* Whether the nodes A and B touch the same bytes whenever both run in one iteration. */
static bool same_place_p(const pm_dependences *nest, pm_ref a, pm_ref b) {
  const pm_site *first = &nest->sites.at[nest->site_of[a] - 1];
  const pm_site *second = &nest->sites.at[nest->site_of[b] - 1];
  const pm_node *nodes = nest->nest->nodes.at;
  if (first->reference.loop != second->reference.loop ||
      first->reference.bytes != second->reference.bytes)
    return false;
  return (nodes[a].a == nodes[b].a && nodes[a].value == nodes[b].value) ||
         (first->reference.exact && second->reference.exact && first->doubts == second->doubts &&
          pm_poly_equal_p(first->reference.address, second->reference.address));
}

/* Sets OPS, by node, for each store that updates what was loaded from its place since the last
   store there, and for those loads. */
static void find_update_nodes(pm_dependences *nest, pm_op *ops) {
  pm_map first_load = {0}; /* hash of an address -> that load, or else the last store */
  const pm_node *nodes = nest->nest->nodes.at;
  for (pm_ref ref = 1; ref < nest->nest->nodes.count; ref++) {
    if (!nest->site_of[ref])
      continue;
    uint64_t key = pm_poly_hash(nest->sites.at[nest->site_of[ref] - 1].reference.address);
    pm_ref load = pm_map_get(&first_load, key);
    bool pending = nodes[load].op == PM_OP_LOAD && ref - load < MAX_UPDATE_NODES &&
                   same_place_p(nest, load, ref);
    if (pending && nodes[ref].op == PM_OP_LOAD)
      continue;
    ops[ref] = pending ? pm_update_op(nest, ref, load) : PM_OP_NONE;
    for (pm_ref other = load; pending && other < ref; other++)
      ops[other] = nest->site_of[other] == nest->site_of[load] ? ops[ref] : ops[other];
    pm_map_set(nest->arena, &first_load, key, ref);
  }
}

static void find_updates(pm_dependences *nest) {
  pm_op *ops = PM_NEW(nest->arena, pm_op, nest->nest->nodes.count);
  find_update_nodes(nest, ops);
  for (pm_ref ref = 1; ref < nest->nest->nodes.count; ref++) {
    pm_reference *reference =
        nest->site_of[ref] ? &nest->sites.at[nest->site_of[ref] - 1].reference : NULL;
    if (reference)
      reference->update =
          reference->node == ref || reference->update == ops[ref] ? ops[ref] : PM_OP_NONE;
  }
}

const pm_reference *pm_reference_at(const pm_dependences *nest, pm_ref node) {
  return &nest->sites.at[nest->site_of[node] - 1].reference;
}

pm_dependences *pm_dependences_make(pm_analysis *analysis) {
  pm_arena *arena = analysis->algebra.arena;
  pm_dependences *nest = PM_NEW(arena, pm_dependences, 1);
  *nest = (pm_dependences){.arena = arena,
                           .analysis = analysis,
                           .algebra = &analysis->algebra,
                           .nest = analysis->nest,
                           .site_of = PM_NEW(arena, uint32_t, analysis->nest->nodes.count),
                           .fuel = MAX_TESTS};
  for (int i = 0; i < 2; i++)
    nest->answers[i] = PM_NEW(arena, pm_parallelism *, nest->nest->loops.count);
  pm_find_doubts(nest);
  pm_find_limits(nest);
  pm_map seen = {0};
  for (pm_ref ref = 1; ref < nest->nest->nodes.count; ref++) {
    const pm_node *node = &nest->nest->nodes.at[ref];
    if (node->op == PM_OP_STORE || node->op == PM_OP_LOAD)
      add_site(nest, ref, &seen);
    if (node->op == PM_OP_SYMBOL && PM_TYPE_KIND(node->type) == PM_POINTER)
      pm_map_set(arena, &nest->symbol_flags,
                 pm_poly_as_atom(pm_value_in(analysis->values, ref, -1)), node->flags << 1 | 1);
  }
  find_updates(nest);
  pm_name_counters(nest);
  return nest;
}
