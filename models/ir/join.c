/* The nodes are those that enter either nest, with equal ones shared, then the loops of the first,
   those of the second, and an exit that always fires.  Symbols are equal if they have one name
   and variant, since nothing is stored or called between the nests. */
#include "ir/join.h"

#include "base/map.h"

enum { MAX_JOINED_NODES = 4096 };

typedef struct joiner {
  pm_arena *arena;
  pm_nest *nest;
  pm_map entering; /* hash of a node of the first nest -> the node */
  bool shares_pointer;
} joiner;

static pm_node moved(pm_node node, const pm_ref *places) {
  node.a = places[node.a];
  node.b = places[node.b];
  node.c = places[node.c];
  node.guard = places[node.guard];
  return node;
}

static uint64_t hash_of(const pm_node *node) {
  if (node->op == PM_OP_SYMBOL)
    return pm_hash_mix(pm_hash_mix(pm_hash_string(node->name ? node->name : ""), node->variant),
                       (uint64_t)node->type << 1 | (node->flags & PM_NODE_OBJECT));
  const uint64_t words[] = {node->op, node->type, node->a, node->b, node->c, (uint64_t)node->value};
  return pm_hash_bytes(PM_HASH_SEED, words, sizeof words);
}

/* Adds the nodes that enter NEST, and returns where they went. */
static pm_ref *add_entering(joiner *j, const pm_nest *nest, bool second) {
  pm_ref *places = PM_NEW(j->arena, pm_ref, nest->nodes.count + 1);
  for (pm_ref ref = 1; ref < nest->loops.at[0].first; ref++) {
    pm_node node = moved(nest->nodes.at[ref], places);
    bool unique = (node.op == PM_OP_SYMBOL && !node.name) || node.op >= PM_OP_CALL;
    places[ref] = second && !unique ? pm_map_get(&j->entering, hash_of(&node)) : 0;
    if (places[ref]) {
      j->shares_pointer |= PM_TYPE_KIND(node.type) == PM_POINTER;
      continue;
    }
    places[ref] = j->nest->nodes.count;
    *PM_PUSH(j->arena, j->nest->nodes) = node;
    if (!second)
      pm_map_set(j->arena, &j->entering, hash_of(&node), places[ref]);
  }
  return places;
}

static void add_loops(joiner *j, const pm_nest *nest, pm_ref *places, uint32_t memvars_before) {
  uint32_t loops_before = j->nest->loops.count;
  pm_ref first = nest->loops.at[0].first;
  for (pm_ref ref = first; ref <= nest->nodes.count; ref++)
    places[ref] = j->nest->nodes.count + ref - first;
  for (pm_ref ref = first; ref < nest->nodes.count; ref++) {
    pm_node *node = PM_PUSH(j->arena, j->nest->nodes);
    *node = moved(nest->nodes.at[ref], places);
    node->memvar += node->memvar ? memvars_before : 0;
  }
  PM_EACH(loop, nest->loops) {
    pm_loop *copy = PM_PUSH(j->arena, j->nest->loops);
    *copy = *loop;
    copy->depth++;
    copy->first = places[loop->first];
    copy->end = places[loop->end];
    copy->guard = places[loop->guard];
    copy->runs_as += loop->runs_as ? loops_before : 0;
  }
}

const pm_nest *pm_join_nests(pm_arena *arena, const pm_function *function, uint32_t first) {
  const pm_nest *a = &function->nests.at[first];
  const pm_nest *b = a + 1;
  if (first + 1 >= function->nests.count || b->skipped || !a->surveyed ||
      !(b->loops.at[0].flags & PM_LOOP_ADJOINS) || a->loops.count != b->loops.count ||
      a->nodes.count + b->nodes.count > MAX_JOINED_NODES)
    return NULL;
  joiner j = {.arena = arena, .nest = PM_NEW(arena, pm_nest, 1)};
  pm_nest *nest = j.nest;
  PM_PUSH(arena, nest->nodes);
  pm_ref *a_places = add_entering(&j, a, false);
  pm_ref *b_places = add_entering(&j, b, true);
  if (!j.shares_pointer)
    return NULL;
  pm_type truth = PM_TYPE(PM_BOOL, 1);
  pm_ref always = nest->nodes.count;
  *PM_PUSH(arena, nest->nodes) = (pm_node){.op = PM_OP_CONST, .type = truth, .value = 1};
  *PM_PUSH(arena, nest->loops) = (pm_loop){.place = a->loops.at[0].place,
                                           .first = nest->nodes.count,
                                           .flags = PM_LOOP_SYNTHETIC,
                                           .profile_passes = 1};
  add_loops(&j, a, a_places, 0);
  add_loops(&j, b, b_places, a->nodes.count - a->loops.at[0].first);
  *PM_PUSH(arena, nest->nodes) = (pm_node){.op = PM_OP_EXIT, .type = truth, .a = always};
  nest->loops.at[0].end = nest->nodes.count;
  nest->fortran = a->fortran;
  nest->surveyed = true;
  nest->setup_insns = a->setup_insns + b->setup_insns;

  pm_function whole = *function;
  pm_error too_deep;
  whole.nests.at = nest;
  whole.nests.count = 1;
  return pm_function_check(&whole, &too_deep) ? nest : NULL;
}
