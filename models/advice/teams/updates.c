/* Proves that atomic operations and critical sections only reduce.

   The nest is rewritten with plain loads and stores in their place (gpu/offload/rewrite.c), for
   which the directive does not vouch.  The shared loop must then still be parallel, with each such
   store a reduction.  So s += x[i] passes, and neither list[count++] = i nor an update whose old
   value is used. */
#include "advice/teams/updates.h"

#include "gpu/offload/rewrite.h"
#include "ir/calls.h"

/* Each thread has its copy on the stack. */
enum { MOST_BYTES = 64 << 10 };

bool pm_exclusive_p(const pm_node *node) {
  return node->op == PM_OP_CALL && (pm_atomic_update_p(node->name) || pm_lock_call_p(node->name));
}

/* Returns NEST with atomic accesses in place of its critical sections. */
static const pm_nest *without_locks(pm_arena *arena, const pm_nest *nest) {
  pm_nest *copy = pm_duplicate(arena, nest, 1, sizeof *copy);
  copy->nodes.at = PM_DUPLICATE(arena, nest->nodes.at, nest->nodes.count);
  int depth = 0;
  PM_EACH(node, copy->nodes)
    if (node->op == PM_OP_CALL && pm_lock_call_p(node->name)) {
      bool takes = pm_takes_lock_p(node->name);
      depth += takes ? 1 : -1;
      node->name = takes ? "GOMP_atomic_start" : "GOMP_atomic_end";
    } else if (depth > 0 && node->op == PM_OP_STORE) {
      node->flags |= PM_NODE_ATOMIC;
    }
  return copy;
}

/* Whether the loop waits for other threads, or orders other memory by an atomic operation. */
static bool synchronises_p(const pm_nest *nest, const pm_loop *loop) {
  for (pm_ref ref = loop->first; ref < loop->end; ref++) {
    const pm_node *node = &nest->nodes.at[ref];
    if (node->op == PM_OP_CALL && !pm_lock_call_p(node->name) &&
        pm_starts_with(node->name, "GOMP_"))
      return true;
  }
  return false;
}

/* Returns the elements that STORE may update, or 0 if that is not known. */
static double elements_of(const pm_subject *subject, const pm_team *team, pm_dependences *tests,
                          const pm_reference *store, uint32_t loop) {
  const pm_values *values = pm_exact_values(tests);
  const pm_loop_info *own = &values->analysis->loops[store->loop];
  double bytes = values->algebra->atoms.at[store->base].object_bytes;
  if (!store->address->varies && !store->address->irregular)
    return 1;
  if (bytes > 0)
    return bytes / store->bytes;
  const pm_nest *nest = values->analysis->nest;
  const pm_node *index = &nest->nodes.at[nest->nodes.at[store->node].a];
  if (index->op == PM_OP_INDEX && index->value > 0 && nest->nodes.at[index->a].op == PM_OP_SYMBOL)
    return (double)index->value;
  bool row = !store->address->irregular && store->address->varies == pm_own_levels(own) &&
             loop != team->shared && own->trips && !own->trips->varies;
  return row ? pm_shape_of(&subject->workload->shapes, loop)->own_trips : 0;
}

static bool reduced_p(const pm_parallelism *order, const pm_reference *store, pm_op *op) {
  PM_EACH(reduction, order->reductions)
    if (reduction->update == store && reduction->op != PM_OP_SELECT && !reduction->located) {
      *op = reduction->op;
      return true;
    }
  return false;
}

pm_updates pm_prove_updates(const pm_subject *subject, const pm_team *team) {
  pm_arena *arena = subject->arena;
  const pm_function *function = subject->request->studies->function;
  const pm_nest *unlocked = without_locks(arena, &function->nests.at[subject->position]);
  if (synchronises_p(unlocked, team->facts))
    return (pm_updates){0};
  pm_rewritten plain = pm_rewrite_nest(arena, function, unlocked, &(pm_outlined_list){0}, false);
  int shared = pm_rewritten_loop(&plain, (pm_loop_origin){unlocked, team->shared});
  if (shared < 0)
    return (pm_updates){0};
  pm_dependences *tests = pm_dependences_of(arena, plain.nest);
  const pm_parallelism *order = pm_parallelism_of(tests, (uint32_t)shared);
  const pm_loop *loop = &plain.nest->loops.at[shared];
  pm_updates all = {0};
  for (pm_ref ref = loop->first; order->parallel && ref < loop->end; ref++) {
    const pm_node *node = &plain.nest->nodes.at[ref];
    if (node->op != PM_OP_STORE || !(node->flags & PM_NODE_ATOMIC))
      continue;
    const pm_reference *store = pm_reference_at(tests, ref);
    pm_update update = {.line = node->line, .real = PM_TYPE_KIND(node->type) == PM_FLOAT};
    if (!store || !reduced_p(order, store, &update.op))
      return (pm_updates){0};
    update.loop = plain.origins.at[store->loop].loop;
    update.elements = elements_of(subject, team, tests, store, update.loop);
    if (!(update.elements >= 1 && update.elements * store->bytes <= MOST_BYTES))
      return (pm_updates){0};
    update.array = store->address->varies || store->address->irregular;
    double bytes = pm_exact_values(tests)->algebra->atoms.at[store->base].object_bytes;
    update.name = update.array || bytes == store->bytes ? store->array : NULL;
    *PM_PUSH(arena, all) = update;
  }
  return all;
}
