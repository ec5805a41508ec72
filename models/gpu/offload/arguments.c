/* Joins the symbols of an outlined region to the values of the nest that launches it.

   The launcher fills a nameless block and hands it to the runtime.  The region knows what it gets
   by the names of the source, and so do the stores to the block.  What reaches it otherwise, such
   as a member or a variable that is shared by its address, is looked for by name. */
#include "gpu/offload/rewriter.h"

static bool arguments_p(const pm_node *node) {
  return node->op == PM_OP_SYMBOL && node->flags & PM_NODE_OBJECT && !node->name;
}

/* What a region may have reduced is an unknown; anything else comes back as it went. */
bool pm_pass_argument(pm_rewriter *r, const pm_source *source, pm_ref ref) {
  const pm_node *node = &source->nest->nodes.at[ref];
  if (!source->launches || !pm_access_node_p(node) ||
      !arguments_p(&r->out.nest->nodes.at[source->copy.places[node->a]]))
    return false;
  uint64_t place = pm_hash_mix(source->copy.places[node->a], (uint64_t)node->value);
  if (node->op == PM_OP_STORE) {
    pm_map_set(r->arena, &r->passed, place, source->copy.places[node->b]);
    return true;
  }
  pm_ref value = pm_map_get(&r->passed, place);
  if (!value)
    return false;
  bool kept = pm_integral_p(node) && r->out.nest->nodes.at[value].op != PM_OP_CONST;
  source->copy.places[ref] =
      kept ? value
           : pm_build_inside(&r->builder,
                             &(pm_node){.op = PM_OP_OTHER, .type = node->type, .name = "reduced"});
  return true;
}

static bool same_kind_p(const pm_node *a, const pm_node *b) {
  return (PM_TYPE_KIND(a->type) == PM_POINTER) == (PM_TYPE_KIND(b->type) == PM_POINTER) &&
         pm_integral_p(a) == pm_integral_p(b);
}

static bool twin_p(const pm_node *node, const pm_node *symbol) {
  return node->op == PM_OP_SYMBOL && pm_equal(node->name, symbol->name) &&
         same_kind_p(node, symbol) && !((node->flags ^ symbol->flags) & PM_NODE_OBJECT);
}

/* Whether the pointer REF leads to an array descriptor, whose data has the same name. */
static bool describes_p(const pm_nest *nest, pm_ref ref, const pm_node *symbol) {
  PM_EACH(node, nest->nodes)
    if (node->op == PM_OP_LOAD && node->a == ref && twin_p(&nest->nodes.at[node->b], symbol))
      return true;
  return false;
}

/* Returns the value that STORE passes as SYMBOL, or that it assigns to that variable; or 0. */
static pm_ref stored_value(const pm_nest *nest, const pm_node *store, const pm_node *symbol) {
  const pm_node *nodes = nest->nodes.at;
  const pm_node *target = &nodes[store->a];
  bool assigns = store->memvar && !store->value && !store->guard && target->op == PM_OP_SYMBOL &&
                 target->flags & PM_NODE_OBJECT && pm_equal(target->name, symbol->name);
  pm_ref value = assigns || pm_equal(store->name, symbol->name) ? store->b : 0;
  /* Integers travel as pointers. */
  while (value && !same_kind_p(&nodes[value], symbol))
    value = nodes[value].op == PM_OP_CONVERT ? nodes[value].a : 0;
  return value && describes_p(nest, value, symbol) ? 0 : value;
}

/* Whether the node REF is a variable of a loop around the node CALL. */
static bool carried_around_p(const pm_nest *nest, pm_ref ref, pm_ref call) {
  return nest->nodes.at[ref].op == PM_OP_PHI &&
         call < nest->loops.at[pm_innermost_loop(nest, ref)].end;
}

/* Returns the variable SYMBOL as it is now, if the node REF of LAUNCHER loads it; else 0. */
static pm_ref load_again(pm_rewriter *r, const pm_source *launcher, pm_ref ref,
                         const pm_node *symbol) {
  const pm_node *nodes = launcher->nest->nodes.at;
  const pm_node *load = &nodes[ref];
  return load->op == PM_OP_LOAD && launcher->stored[load->memvar] && load->memvar &&
                 twin_p(&nodes[load->b], symbol) && launcher->copy.places[load->a]
             ? pm_rewrite_node(r, launcher, ref)
             : 0;
}

pm_ref pm_passed_value(pm_rewriter *r, const pm_source *source, const pm_node *symbol) {
  const pm_source *launcher = source->launcher;
  const pm_nest *nest = launcher->nest;
  if (!symbol->name || !*symbol->name)
    return 0;
  bool variable = !(symbol->flags & PM_NODE_OBJECT);
  pm_ref first = nest->loops.at[0].first;
  pm_ref found = 0;
  for (pm_ref ref = source->call; variable && !found && ref-- > first;) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op == PM_OP_STORE)
      found = launcher->copy.places[stored_value(nest, node, symbol)];
    else if (pm_equal(node->name, symbol->name) && carried_around_p(nest, ref, source->call))
      found = launcher->copy.places[ref];
    else
      found = load_again(r, launcher, ref, symbol);
  }
  for (pm_ref ref = source->call; variable && !found && ref < nest->nodes.count; ref++)
    found = load_again(r, launcher, ref, symbol);
  for (pm_ref ref = 1; !found && ref < first; ref++)
    found = twin_p(&nest->nodes.at[ref], symbol) && !describes_p(nest, ref, symbol)
                ? launcher->copy.places[ref]
                : 0;
  return found || !launcher->launcher ? found : pm_passed_value(r, launcher, symbol);
}
