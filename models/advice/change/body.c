/* Finds the nodes of a loop that would become instructions.  A node varies if it depends on an
   access that moves along the running level, or on a value that the loop carries.  It is needed if
   a store or a carried value depends on it other than through an address.  In
   y[i] += (2 * s) * x[i], five nodes are both: two loads, a product, a sum and the store.

   Values come round through a PHI; through an element that is loaded and stored in place, as in
   *sum += a[i]; or through one that was stored up to 16 iterations before. */
#include "advice/change/recode.h"

#include "analysis/values.h"
#include "ir/calls.h"

#include <math.h>

enum { MAX_BODY_NODES = 2048, MAX_STORES = 64, MAX_VECTOR_LANES = 16 };

typedef struct reader {
  pm_arena *arena;
  pm_values *values;
  pm_loop_body *body;
  const pm_shape *shape;
  pm_ref own_first; /* the nodes before it are of the loops around */
  bool reloads;
  bool branch_free; /* GCC works out both sides of each condition */
  pm_map accesses;  /* key -> 1 + position in the shape */
  pm_map holders;   /* hash of an address -> the node that holds its content */
  PM_ARRAY(const pm_step *) stores;
} reader;

pm_step *pm_step_of(const pm_loop_body *body, pm_ref ref) {
  bool inside = ref >= body->first && ref < body->first + body->steps.count;
  return inside ? body->steps.at[ref - body->first].same_as : NULL;
}

static bool varies_p(const pm_loop_body *body, pm_ref ref) {
  const pm_step *step = pm_step_of(body, ref);
  return step && step->varies;
}

static void find_access(reader *r, pm_step *step) {
  bool write = step->node->op == PM_OP_STORE;
  uint64_t hash = pm_hash_mix(pm_poly_hash(pm_address_of(r->values, step->ref)),
                              PM_TYPE_BYTES(step->node->type));
  uint32_t position = pm_map_get(&r->accesses, pm_hash_mix(hash, write));
  pm_ref holder = pm_map_get(&r->holders, hash);
  step->access = position ? &r->shape->accesses.at[position - 1] : NULL;
  if (write && step->ref >= r->own_first)
    *PM_PUSH(r->arena, r->stores) = step;
  if (holder && !write)
    step->same_as = pm_step_of(r->body, holder);
  else if (!write || step->ref >= r->own_first)
    pm_map_set(r->arena, &r->holders, hash, write ? step->node->b : step->ref);
}

static void classify_phi(reader *r, pm_step *step) {
  const pm_analysis *analysis = r->values->analysis;
  pm_carried_kind kind = pm_carried_by(r->values, step->ref).kind;
  bool runs = analysis->loops[pm_loop_of(analysis, step->ref)].level == r->body->level;
  step->varies = kind == PM_CARRIED_INDUCTION ? runs : step->ref >= r->own_first;
  if (kind == PM_CARRIED_INDUCTION || !step->varies)
    return;
  step->reduction = kind == PM_CARRIED_REDUCTION;
  step->in_memory = !runs && r->body->nest->nodes.at[step->node->a].op != PM_OP_PHI;
  step->fed_by = step->node->b;
  step->distance = 1;
}

/* Relates the access STEP to a STORE to the same array. */
static void relate(reader *r, pm_step *step, const pm_step *store) {
  double stride = store->access->strides[r->body->level];
  double apart = store->access->centre - step->access->centre;
  double distance = stride != 0 ? apart / stride : apart == 0 ? 1 : INFINITY;
  if (stride != step->access->strides[r->body->level]) {
    r->body->in_order = true;
    return;
  }
  if (step->node->op != PM_OP_LOAD || distance < 1 || distance > MAX_VECTOR_LANES ||
      distance != floor(distance))
    return;
  const pm_node *value = &r->body->nest->nodes.at[store->node->b];
  const pm_step *left = pm_step_of(r->body, value->a);
  const pm_step *right = pm_step_of(r->body, value->b);
  step->reduction =
      stride == 0 && (value->op == PM_OP_SUB ? left == step && right != step
                                             : (value->op == PM_OP_ADD || value->op == PM_OP_MUL) &&
                                                   (left == step) != (right == step));
  step->varies = true;
  step->fed_by = store->node->b;
  step->distance = (uint32_t)distance;
}

static void find_variation(reader *r) {
  pm_loop_body *body = r->body;
  PM_EACH(step, body->steps) {
    const pm_node *node = step->node;
    if (step->same_as != step)
      continue;
    if (node->op == PM_OP_PHI)
      classify_phi(r, step);
    else if (pm_access_node_p(node))
      step->varies = step->access && (r->reloads || step->access->strides[body->level] != 0);
    else
      step->varies = varies_p(body, node->a) || varies_p(body, node->b) || varies_p(body, node->c);
    PM_EACH(store, r->stores)
      if (step->access && (*store)->access && *store != step &&
          (*store)->access->array == step->access->array)
        relate(r, step, *store);
  }
}

static void need(const pm_loop_body *body, pm_ref ref) {
  pm_step *step = pm_step_of(body, ref);
  if (step) {
    step->needed = true;
    step->uses++;
  }
}

static bool root_p(const pm_node *node) {
  return pm_call_traits(node) & PM_CALL_SQRT;
}

static bool writable_p(const reader *r, const pm_node *node, const pm_step *step) {
  pm_kind kind = PM_TYPE_KIND(node->type);
  bool branches = node->guard && (node->op == PM_OP_STORE || !r->branch_free);
  return !branches && !node->lanes && kind != PM_COMPLEX && kind != PM_AGGREGATE &&
         PM_TYPE_BYTES(node->type) && PM_TYPE_BYTES(node->type) <= sizeof(double) &&
         (node->op < PM_OP_COMPLEX || root_p(node)) && node->op != PM_OP_EXIT &&
         !(step->access && (step->access->access->address->irregular ||
                            step->access->access->indirect >> r->body->level & 1));
}

static bool find_needs(reader *r) {
  pm_loop_body *body = r->body;
  pm_step *end = body->steps.at + body->steps.count;
  for (pm_step *step = &body->steps.at[r->own_first - body->first]; step < end; step++) {
    const pm_node *node = step->node;
    if ((node->op >= PM_OP_CALL && !root_p(node)) || node->flags & PM_NODE_VOLATILE)
      return false;
    step->needed |= node->op == PM_OP_STORE;
    if (node->op == PM_OP_PHI && step->fed_by)
      need(body, step->fed_by);
  }
  for (const pm_step *step = end; step > body->steps.at;) {
    const pm_node *node = (--step)->node;
    if (!step->needed || (!step->varies && node->op != PM_OP_STORE))
      continue;
    if (!writable_p(r, node, step))
      return false;
    if (node->op == PM_OP_STORE) {
      need(body, node->b);
    } else if (node->op != PM_OP_LOAD && node->op != PM_OP_PHI) {
      need(body, node->a);
      need(body, node->b);
      need(body, node->c);
    }
  }
  return true;
}

static void find_obstacles(pm_loop_body *body) {
  PM_EACH(step, body->steps) {
    const pm_node *node = step->node;
    if (!step->needed || !step->varies)
      continue;
    bool real = PM_TYPE_KIND(node->type) == PM_FLOAT;
    bool carried = step->fed_by && !step->in_memory;
    body->in_order |= carried && !(step->reduction && (node->op == PM_OP_PHI || step->uses == 1));
    body->in_order |= !real && (node->op == PM_OP_DIV || node->op == PM_OP_MOD);
    body->real_reduction |= carried && real;
    body->roots |= root_p(node);
  }
}

bool pm_read_body(const pm_variant *variant, bool reloads, pm_loop_body *body) {
  const pm_workload *w = &variant->workload;
  const pm_loop *own = &w->nest->loops.at[variant->loop];
  const pm_loop_info *info = &w->analysis->loops[variant->loop];
  const pm_loop *outer = own->runs_as ? &w->nest->loops.at[own->runs_as - 1] : own;
  *body = (pm_loop_body){.nest = w->nest,
                         .first = outer->first < own->first ? outer->first : own->first,
                         .level = pm_running_level(w, variant->loop)};
  uint32_t count = own->end - body->first;
  if (count > MAX_BODY_NODES || info->end != variant->loop + 1 || !info->trips ||
      info->early_exit || info->wheels)
    return false;
  reader r = {.arena = variant->arena,
              .values = pm_values_of(variant->arena, w->analysis),
              .body = body,
              .shape = pm_shape_of(&w->shapes, variant->loop),
              .own_first = own->first,
              .reloads = reloads,
              .branch_free = variant->code.core.branches == 0};
  for (uint32_t i = 0; i < r.shape->accesses.count; i++) {
    const pm_access *access = r.shape->accesses.at[i].access;
    uint64_t hash = pm_hash_mix(pm_poly_hash(access->address), access->bytes);
    pm_map_set(r.arena, &r.accesses, pm_hash_mix(hash, access->write), i + 1);
  }
  body->steps.at = PM_NEW(r.arena, pm_step, count);
  for (pm_ref ref = body->first; ref < own->end; ref++) {
    pm_step *step = &body->steps.at[body->steps.count++];
    *step = (pm_step){ref, &w->nest->nodes.at[ref], .same_as = step};
    if (pm_access_node_p(step->node))
      find_access(&r, step);
  }
  if (r.stores.count > MAX_STORES)
    return false;
  find_variation(&r);
  if (!find_needs(&r))
    return false;
  find_obstacles(body);
  return true;
}
