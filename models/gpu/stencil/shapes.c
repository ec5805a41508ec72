/* `a = b` on vectors tests for room, allocates, and sets the end of a; std::swap on two objects
   exchanges their sizes too; and each array has a pitch of its own.  All that goes if the fields
   have one shape:

   1. Members of fields that have the same name, as a.ny and b.ny, become one symbol.
   2. Every variable in memory is supposed to keep its first value, and each vector to have room.
   3. The conditions that this decides are folded, and the code under the false ones goes.
   4. A variable that is still given another value is supposed so no longer, and 2 starts again. */
#include "gpu/stencil/shapes.h"

#include "analysis/roots.h"
#include "gpu/stencil/stencil.h"
#include "ir/copy.h"

#include <string.h>

enum { MAX_NODES = 3000, MAX_ATTEMPTS = 8, FOLDING_ROUNDS = 3 };
typedef enum truth { UNKNOWN, FAILS, HOLDS } truth;

typedef struct clearing {
  pm_arena *arena;
  pm_nest *nest;
  pm_node *nodes;
  uint32_t count;
  uint8_t *truths; /* by node */
} clearing;

static clearing copy_of(pm_arena *arena, const pm_nest *from) {
  pm_nest *nest = pm_clone_nest(arena, from);
  return (clearing){arena, nest, nest->nodes.at, from->nodes.count,
                    PM_NEW(arena, uint8_t, from->nodes.count)};
}

static void make_alias(pm_node *node, pm_ref value) {
  *node = (pm_node){.op = PM_OP_CONVERT, .type = node->type, .a = value, .guard = node->guard};
}

static void erase(pm_node *node) {
  *node =
      (pm_node){.op = PM_OP_CONST, .type = pm_integral_p(node) ? node->type : PM_TYPE(PM_INT, 4)};
}

/* Whether ACCESS is of the whole of a nameless object, such as an iterator that is passed on. */
static bool temporary_p(const clearing *c, const pm_node *access) {
  const pm_node *object = &c->nodes[access->a];
  return pm_access_node_p(access) && object->op == PM_OP_SYMBOL && object->flags & PM_NODE_OBJECT &&
         !object->name && object->value == PM_TYPE_BYTES(access->type) && !access->value;
}

static void forward_temporaries(const clearing *c) {
  pm_ref *held = PM_NEW(c->arena, pm_ref, c->count); /* by object, and by load of one */
  bool *other_uses = PM_NEW(c->arena, bool, c->count);
  uint32_t *stores = PM_NEW(c->arena, uint32_t, c->count);
  PM_EACH(node, c->nest->nodes) {
    other_uses[node->a] |= !temporary_p(c, node) || (node->op == PM_OP_LOAD && !stores[node->a]);
    other_uses[node->b] = other_uses[node->c] = true;
    stores[node->a] += node->op == PM_OP_STORE;
  }
  for (pm_ref ref = 1; ref < c->count; ref++) {
    pm_node *node = &c->nodes[ref];
    if (!temporary_p(c, node) || other_uses[node->a] || stores[node->a] != 1)
      continue;
    if (node->op == PM_OP_STORE) {
      held[node->a] = held[node->b] ? held[node->b] : node->b;
      if (pm_integral_p(&c->nodes[held[node->a]]))
        erase(node);
    } else if (pm_integral_p(&c->nodes[held[node->a]])) {
      held[ref] = held[node->a];
      node->type = pm_integral_p(node) ? node->type : c->nodes[held[ref]].type;
      make_alias(node, held[ref]);
    }
  }
}

/* Whether the first LENGTH bytes of NAME are an array that changes, or an object that has one. */
static bool field_p(const pm_strings *fields, const char *name, size_t length) {
  PM_EACH(field, *fields)
    if (!strncmp(*field, name, length) && (!(*field)[length] || (*field)[length] == '.'))
      return true;
  return false;
}

static pm_strings find_fields(const clearing *c) {
  pm_analysis *analysis = pm_analyse(c->arena, c->nest);
  pm_strings fields = {0};
  for (pm_ref ref = 1; ref < c->count; ref++) {
    const pm_node *node = &c->nodes[ref];
    bool moves = node->op == PM_OP_STORE && PM_TYPE_KIND(node->type) == PM_POINTER;
    bool writes = node->op == PM_OP_STORE ? !node->memvar : node->op == PM_OP_CALL && node->c;
    if (!moves && !writes)
      continue;
    const pm_poly *pointer =
        pm_value_in(analysis->values, moves ? node->b : node->a, pm_loop_of(analysis, ref));
    const char *name = analysis->algebra.atoms.at[pm_poly_base(&analysis->algebra, pointer)].name;
    if (name)
      *PM_PUSH(c->arena, fields) = name;
  }
  return fields;
}

static void unite_members(const clearing *c, pm_equalities *equalities) {
  pm_strings fields = find_fields(c);
  pm_indices kept = {0};
  for (pm_ref ref = 1; ref < c->nest->loops.at[0].first; ref++) {
    pm_node *node = &c->nodes[ref];
    const char *member = node->op == PM_OP_SYMBOL && node->name ? strrchr(node->name, '.') : NULL;
    if (!member || !pm_integral_p(node) || PM_TYPE_KIND(node->type) == PM_POINTER ||
        !field_p(&fields, node->name, (size_t)(member - node->name)))
      continue;
    pm_ref same = 0;
    PM_EACH(other, kept)
      if (pm_equal(strrchr(c->nodes[*other].name, '.'), member) &&
          !pm_equal(c->nodes[*other].name, node->name))
        same = *other;
    if (!same) {
      *PM_PUSH(c->arena, kept) = ref;
      continue;
    }
    *PM_PUSH(c->arena, *equalities) = (pm_equality){same, c->nodes[same].name, node->name};
    make_alias(node, same);
  }
}

/* If the allocation under GUARD is for want of room, which is the distance of two pointers, notes
   that there is enough. */
static void suppose_room(const clearing *c, pm_analysis *analysis, pm_ref guard) {
  const pm_node *node = &c->nodes[guard];
  while (node->op == PM_OP_GUARD || node->op == PM_OP_AND)
    node = &c->nodes[node->op == PM_OP_AND && c->truths[node->a] == HOLDS ? node->b : node->a];
  if (node->op != PM_OP_LT || !pm_integral_p(&c->nodes[node->a]))
    return;
  pm_ref test = (pm_ref)(node - c->nodes);
  const pm_poly *room = pm_value_in(analysis->values, node->a, pm_loop_of(analysis, test));
  const pm_poly *wanted = pm_value_in(analysis->values, node->b, pm_loop_of(analysis, test));
  if (!room->varies && !wanted->varies && room->count == 2 &&
      analysis->algebra.atoms.at[room->terms[0].atoms[0]].pointer)
    c->truths[test] = FAILS;
}

static truth compared(const clearing *c, pm_analysis *analysis, pm_ref ref) {
  const pm_node *node = &c->nodes[ref];
  int loop = pm_loop_of(analysis, ref);
  const pm_node *a = &c->nodes[node->a];
  if (!pm_integral_p(a))
    return UNKNOWN;
  if (node->op >= PM_OP_EQ && node->a != node->b && PM_TYPE_KIND(a->type) == PM_POINTER &&
      a->op == PM_OP_SYMBOL && c->nodes[node->b].op == PM_OP_SYMBOL)
    return node->op == PM_OP_NE ? HOLDS : FAILS;
  const pm_poly *left = pm_value_in(analysis->values, node->a, loop);
  if (left->varies || !pm_poly_equal_p(left, pm_value_in(analysis->values, node->b, loop)) ||
      (PM_TYPE_KIND(a->type) == PM_POINTER && left->count)) /* those may be exchanged */
    return UNKNOWN;
  return node->op == PM_OP_LE || node->op == PM_OP_EQ ? HOLDS : FAILS;
}

static truth evaluated(const clearing *c, pm_analysis *analysis, pm_ref ref) {
  const pm_node *node = &c->nodes[ref];
  truth a = c->truths[node->a];
  truth b = c->truths[node->b];
  truth deciding = node->op == PM_OP_AND ? FAILS : HOLDS;
  if (c->truths[ref] || PM_TYPE_KIND(node->type) != PM_BOOL)
    return c->truths[ref];
  if (node->op == PM_OP_EXIT)
    return a == FAILS ? FAILS : UNKNOWN;
  if (node->op == PM_OP_GUARD || node->op == PM_OP_NOT)
    return node->op == PM_OP_NOT && a ? HOLDS + FAILS - a : a;
  if (node->op == PM_OP_AND || node->op == PM_OP_OR)
    return a == deciding || b == deciding ? deciding : a == b ? a : UNKNOWN;
  return node->op >= PM_OP_LT && node->op <= PM_OP_NE ? compared(c, analysis, ref) : UNKNOWN;
}

static bool allocates_p(const pm_node *node) {
  return node->op == PM_OP_CALL && node->guard && pm_starts_with(node->name, "operator new");
}

static void fold(const clearing *c) {
  pm_analysis *analysis = pm_analyse(c->arena, c->nest);
  for (int pass = 0; pass < 2; pass++)
    for (pm_ref ref = 1; ref < c->count; ref++) {
      c->truths[ref] = evaluated(c, analysis, ref);
      if (allocates_p(&c->nodes[ref]))
        suppose_room(c, analysis, c->nodes[ref].guard);
    }
  for (pm_ref ref = 1; ref < c->count; ref++) {
    pm_node *node = &c->nodes[ref];
    if ((node->op == PM_OP_EXIT && !c->truths[ref]) || node->op == PM_OP_PHI)
      continue;
    if (c->truths[ref] && node->op != PM_OP_GUARD)
      *node = (pm_node){.op = PM_OP_CONST, .type = node->type, .value = c->truths[ref] == HOLDS};
    else if (c->truths[node->guard] == FAILS && node->op != PM_OP_GUARD)
      erase(node);
    else if (node->op == PM_OP_SELECT && c->truths[node->a])
      make_alias(node, c->truths[node->a] == HOLDS ? node->b : node->c);
    node->guard = c->truths[node->guard] == HOLDS ? 0 : node->guard;
  }
}

/* Drops the results at exits that are never taken. */
static void settle_results(const clearing *c) {
  pm_nest all = *c->nest;
  c->nest->results.count = 0;
  PM_EACH(result, all.results)
    if ((!result->exit || c->nodes[result->exit].op == PM_OP_EXIT) &&
        c->truths[c->nodes[result->value].guard] != FAILS)
      *PM_PUSH(c->arena, c->nest->results) = *result;
  pm_result *kept = c->nest->results.at;
  for (uint32_t i = 0, count = c->nest->results.count; i < count; i++)
    if ((!i || kept[i - 1].variable != kept[i].variable) &&
        (i + 1 == count || kept[i + 1].variable != kept[i].variable))
      kept[i].exit = 0;
}

/* Makes step 2 and 3 on a copy of FROM.  ENTRIES has, by memvar, the first value of each variable
   that is supposed to keep it.  Returns NULL after taking one from there that does not. */
static const pm_nest *attempt(pm_arena *arena, const pm_nest *from, pm_ref *entries) {
  clearing c = copy_of(arena, from);
  PM_EACH(node, c.nest->nodes)
    if (pm_access_node_p(node) && entries[node->memvar])
      make_alias(node, node->op == PM_OP_LOAD ? entries[node->memvar] : node->b);
  for (int round = 0; round < FOLDING_ROUNDS; round++)
    fold(&c);
  settle_results(&c);
  pm_analysis *analysis = pm_analyse(arena, c.nest);
  bool holds = true;
  for (pm_ref ref = 1; ref < c.count; ref++) {
    const pm_node *store = &from->nodes.at[ref];
    if (store->op != PM_OP_STORE || !entries[store->memvar] || c.truths[store->guard] == FAILS ||
        pm_poly_equal_p(pm_value_in(analysis->values, store->b, pm_loop_of(analysis, ref)),
                        pm_value_in(analysis->values, entries[store->memvar], -1)))
      continue;
    entries[store->memvar] = 0;
    holds = false;
  }
  return holds ? c.nest : NULL;
}

static bool iterative_p(pm_arena *arena, const pm_nest *nest, uint32_t loop) {
  const char *why;
  const pm_stencil *stencil = pm_find_stencil(pm_analyse(arena, nest), loop, &why);
  return stencil && stencil->form != PM_STENCIL_SINGLE;
}

static const pm_nest *cleared(pm_arena *arena, const pm_nest *nest) {
  const bool *variable = pm_find_variables(arena, pm_analyse(arena, nest));
  pm_ref *entries = PM_NEW(arena, pm_ref, nest->nodes.count + 1);
  for (pm_ref ref = 1; ref < nest->nodes.count; ref++)
    if (nest->nodes.at[ref].op == PM_OP_LOAD && variable[ref] &&
        nest->nodes.at[ref].b < nest->loops.at[0].first)
      entries[nest->nodes.at[ref].memvar] = nest->nodes.at[ref].b;
  const pm_nest *result = NULL;
  for (int i = 0; !result && i < MAX_ATTEMPTS; i++)
    result = attempt(arena, nest, entries);
  return result;
}

const pm_nest *pm_uncover_stencil(pm_arena *arena, const pm_nest *nest, uint32_t loop,
                                  pm_equalities *equalities) {
  bool has_members = false;
  PM_EACH(node, nest->nodes)
    has_members |= node->op == PM_OP_SYMBOL && node->name && strchr(node->name, '.');
  if (nest->skipped || !has_members || nest->nodes.count > MAX_NODES ||
      pm_loop_subtree_end(nest, loop) == loop + 1 || iterative_p(arena, nest, loop))
    return nest;
  clearing c = copy_of(arena, nest);
  pm_equalities needed = {0};
  forward_temporaries(&c);
  for (int united = 0; united < 2; united++) {
    if (united)
      unite_members(&c, &needed);
    const pm_nest *result = cleared(arena, c.nest);
    if (result && iterative_p(arena, result, loop)) {
      *equalities = needed;
      return result;
    }
  }
  return nest;
}
