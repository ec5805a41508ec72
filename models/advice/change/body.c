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
  pm_indices stores;
} reader;

pm_step *pm_step_of(const pm_loop_body *body, pm_ref ref) {
  if (ref < body->first || ref >= body->end)
    return NULL;
  pm_ref same = body->steps[ref - body->first].same_as;
  return same < body->first ? NULL : &body->steps[same - body->first];
}

static bool varies_p(const pm_loop_body *body, pm_ref ref) {
  const pm_step *step = pm_step_of(body, ref);
  return step && step->varies;
}

static void find_access(reader *r, pm_ref ref, pm_step *step) {
  const pm_node *node = &r->body->nest->nodes.at[ref];
  bool write = node->op == PM_OP_STORE;
  uint64_t hash =
      pm_hash_mix(pm_poly_hash(pm_address_of(r->values, ref)), PM_TYPE_BYTES(node->type));
  uint32_t position = pm_map_get(&r->accesses, pm_hash_mix(hash, write));
  pm_ref holder = pm_map_get(&r->holders, hash);
  step->access = position ? &r->shape->accesses.at[position - 1] : NULL;
  if (write && ref >= r->own_first)
    *PM_PUSH(r->arena, r->stores) = ref;
  if (holder && !write)
    step->same_as =
        holder < r->body->first ? holder : r->body->steps[holder - r->body->first].same_as;
  else if (!write || ref >= r->own_first)
    pm_map_set(r->arena, &r->holders, hash, write ? node->b : ref);
}

static void classify_phi(reader *r, pm_ref ref, pm_step *step) {
  const pm_nest *nest = r->body->nest;
  const pm_node *node = &nest->nodes.at[ref];
  pm_carried_kind kind = pm_carried_by(r->values, ref).kind;
  uint32_t level = r->values->analysis->loops[pm_loop_of(r->values->analysis, ref)].level;
  step->counter = kind == PM_CARRIED_INDUCTION;
  step->varies = step->counter ? level == r->body->level : ref >= r->own_first;
  if (step->counter || !step->varies)
    return;
  step->reduction = kind == PM_CARRIED_REDUCTION;
  step->in_memory = level != r->body->level && nest->nodes.at[node->a].op != PM_OP_PHI;
  step->fed_by = node->b;
  step->distance = 1;
}

/* Relates the access STEP to the store WRITE of the same array. */
static void relate(reader *r, pm_step *step, pm_ref write, bool loads) {
  const pm_node *store = &r->body->nest->nodes.at[write];
  const pm_access_shape *written = r->body->steps[write - r->body->first].access;
  double stride = written->strides[r->body->level];
  double apart = written->centre - step->access->centre;
  double distance = stride != 0 ? apart / stride : apart == 0 ? 1 : INFINITY;
  if (stride != step->access->strides[r->body->level]) {
    r->body->in_order = true;
    return;
  }
  if (!loads || distance < 1 || distance > MAX_VECTOR_LANES || distance != floor(distance))
    return;
  const pm_node *value = &r->body->nest->nodes.at[store->b];
  const pm_step *left = pm_step_of(r->body, value->a);
  const pm_step *right = pm_step_of(r->body, value->b);
  step->reduction =
      stride == 0 && (value->op == PM_OP_SUB ? left == step && right != step
                                             : (value->op == PM_OP_ADD || value->op == PM_OP_MUL) &&
                                                   (left == step) != (right == step));
  step->varies = true;
  step->fed_by = store->b;
  step->distance = (uint32_t)distance;
}

static void find_variation(reader *r) {
  pm_loop_body *body = r->body;
  for (pm_ref ref = body->first; ref < body->end; ref++) {
    const pm_node *node = &body->nest->nodes.at[ref];
    pm_step *step = &body->steps[ref - body->first];
    if (step->same_as != ref)
      continue;
    if (node->op == PM_OP_PHI)
      classify_phi(r, ref, step);
    else if (pm_access_node_p(node))
      step->varies = step->access && (r->reloads || step->access->strides[body->level] != 0);
    else
      step->varies = varies_p(body, node->a) || varies_p(body, node->b) || varies_p(body, node->c);
    PM_EACH(write, r->stores) {
      const pm_access_shape *written = body->steps[*write - body->first].access;
      if (step->access && written && *write != ref && written->array == step->access->array)
        relate(r, step, *write, node->op == PM_OP_LOAD);
    }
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
  for (pm_ref ref = r->own_first; ref < body->end; ref++) {
    const pm_node *node = &body->nest->nodes.at[ref];
    pm_step *step = &body->steps[ref - body->first];
    if ((node->op >= PM_OP_CALL && !root_p(node)) || node->flags & PM_NODE_VOLATILE)
      return false;
    step->needed |= node->op == PM_OP_STORE;
    if (node->op == PM_OP_PHI && step->fed_by)
      need(body, step->fed_by);
  }
  for (pm_ref ref = body->end; ref-- > body->first;) {
    const pm_node *node = &body->nest->nodes.at[ref];
    const pm_step *step = &body->steps[ref - body->first];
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
  for (pm_ref ref = body->first; ref < body->end; ref++) {
    const pm_node *node = &body->nest->nodes.at[ref];
    const pm_step *step = &body->steps[ref - body->first];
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
                         .end = own->end,
                         .level = pm_running_level(w, variant->loop)};
  if (body->end - body->first > MAX_BODY_NODES || info->end != variant->loop + 1 || !info->trips ||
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
  body->steps = PM_NEW(r.arena, pm_step, body->end - body->first);
  for (pm_ref ref = body->first; ref < body->end; ref++) {
    body->steps[ref - body->first].same_as = ref;
    if (pm_access_node_p(&w->nest->nodes.at[ref]))
      find_access(&r, ref, &body->steps[ref - body->first]);
  }
  if (r.stores.count > MAX_STORES)
    return false;
  find_variation(&r);
  if (!find_needs(&r))
    return false;
  find_obstacles(body);
  return true;
}
