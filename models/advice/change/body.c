/* Finds the steps of a loop that would become instructions.  A step varies if it depends on an
   access that moves along the running level, or on a value that the loop carries.  It is needed if
   a store or a carried value depends on it other than through a regular address.  In
   y[i] += (2 * s) * x[i], five steps are both: two loads, a product, a sum and the store.

   Values come round through a PHI; through an element that is loaded and stored in place, as in
   *sum += a[i]; or through one that was stored up to 16 iterations before.

   A step is conditional if the source has it under a branch, or if only one side of a branch uses
   it, since GCC then moves it there. */
#include "advice/change/body.h"

#include <math.h>

enum { MAX_STORES = 128, MAX_CARRIED = 32, MAX_VECTOR_LANES = 16 };

/* Relates the access STEP to a STORE to the same array. */
static void relate(pm_loop_body *body, pm_step *step, const pm_step *store) {
  double stride = pm_step_stride(body, store), apart = store->centre - step->centre;
  double distance = stride != 0 ? apart / stride : apart == 0 ? 1 : INFINITY;
  if (stride != pm_step_stride(body, step) || step->gathers || store->gathers) {
    body->in_order = true;
    return;
  }
  if (step->op != PM_OP_LOAD || fabs(distance) > MAX_VECTOR_LANES || distance != floor(distance))
    return;
  body->in_order |= distance < 0 && store->index < step->index;
  if (distance < 1)
    return;
  step->varies = true;
  step->fed_by = store->in[1];
  step->distance = (uint32_t)distance;
}

static bool find_variation(pm_arena *arena, pm_loop_body *body, pm_ref own_first, bool reloads) {
  PM_ARRAY(pm_step *) stores = {0};
  PM_EACH(each, body->steps)
    if ((*each)->op == PM_OP_STORE && (*each)->ref >= own_first && !(*each)->replaced) {
      (*each)->needed = true;
      *PM_PUSH(arena, stores) = *each;
    }
  if (stores.count > MAX_STORES)
    return false;
  PM_EACH(each, body->steps) {
    pm_step *step = *each;
    if (step->access)
      step->varies = reloads || step->gathers || pm_step_stride(body, step) != 0 ||
                     step->address->varies >> body->level & 1;
    for (int i = 0; i < PM_STEP_INPUTS && step->op != PM_OP_STORE; i++)
      step->varies |= step->in[i] && step->in[i]->varies;
    PM_EACH(store, stores)
      if (step->access && !step->replaced && (*store)->access && *store != step &&
          (*store)->access->array == step->access->array)
        relate(body, step, *store);
  }
  return true;
}

/* The side of a branch on which all uses of a step are: 0 if it has none yet. */
typedef uint32_t side;
enum { EVERY_SIDE = 1 };

static side side_of(pm_step *condition, bool negated) {
  if (!condition)
    return EVERY_SIDE;
  uint32_t test = pm_bare_test(condition, &negated)->index;
  return 2 * (test + 1) + negated;
}

static void need(side *sides, pm_step *step, side where) {
  if (!step)
    return;
  step->needed = true;
  step->uses++;
  sides[step->index] = !sides[step->index] || sides[step->index] == where ? where : EVERY_SIDE;
}

static bool writable_p(const pm_step *step) {
  pm_kind kind = PM_TYPE_KIND(step->type);
  return !step->node->lanes && kind != PM_COMPLEX && kind != PM_AGGREGATE &&
         PM_TYPE_BYTES(step->type) && PM_TYPE_BYTES(step->type) <= sizeof(double) &&
         (step->op < PM_OP_COMPLEX || step->routine) && step->op != PM_OP_EXIT;
}

static bool find_needs(pm_arena *arena, pm_loop_body *body, bool counted) {
  side *sides = PM_NEW(arena, side, body->steps.count);
  PM_EACH(each, body->steps) {
    if ((*each)->op == PM_OP_PHI)
      need(sides, (*each)->fed_by, EVERY_SIDE);
    if ((*each)->op == PM_OP_EXIT && !counted)
      need(sides, (*each)->in[0], EVERY_SIDE);
  }
  for (uint32_t at = body->steps.count; at-- > 0;) {
    pm_step *step = body->steps.at[at];
    if (!step->needed || (!step->varies && step->op != PM_OP_STORE))
      continue;
    if (!writable_p(step))
      return false;
    side where = step->guard || !sides[at] ? side_of(step->guard, false) : sides[at];
    step->conditional = where != EVERY_SIDE && step->op != PM_OP_PHI;
    for (int i = 0; i < PM_STEP_INPUTS; i++)
      need(sides, step->in[i], step->op == PM_OP_SELECT && i ? side_of(step->in[0], i > 1) : where);
    if (step->op == PM_OP_STORE)
      need(sides, step->guard, EVERY_SIDE);
  }
  return true;
}

/* Returns how many operands of STEP are ON_CHAIN. */
static uint32_t links_of(const pm_step *step, const bool *on_chain) {
  uint32_t links = 0;
  for (int i = 0; i < PM_STEP_INPUTS; i++)
    links += step->in[i] && on_chain[step->in[i]->index];
  return links;
}

/* Returns the associative operation by which STEP goes on from one value ON_CHAIN, or none. */
static pm_op operation_of(const pm_step *step, const bool *on_chain) {
  if (links_of(step, on_chain) != 1)
    return PM_OP_NONE;
  if (step->op == PM_OP_SUB)
    return on_chain[step->in[0]->index] ? PM_OP_ADD : PM_OP_NONE;
  bool associative = step->op == PM_OP_ADD || step->op == PM_OP_MUL ||
                     (step->op >= PM_OP_MIN && step->op <= PM_OP_XOR);
  return associative ? step->op : PM_OP_NONE;
}

/* Whether STEP hands on a value ON_CHAIN as it is. */
static bool passes_on_p(const pm_step *step, const pm_step *carrier, const bool *on_chain) {
  if (step->op == PM_OP_SELECT)
    return !on_chain[step->in[0]->index] && links_of(step, on_chain) == 2;
  if (step->op == PM_OP_STORE)
    return carrier->access && step->centre == carrier->centre && !step->guard;
  return step->op == PM_OP_CONVERT && !pm_real_step_p(step) && !pm_real_step_p(step->in[0]);
}

/* Whether CARRIER only gathers values by one operation.  Notes in BODY what kind that is. */
static bool reduces_p(pm_arena *arena, pm_loop_body *body, const pm_step *carrier) {
  bool *on_chain = PM_NEW(arena, bool, body->steps.count);
  pm_op op = PM_OP_NONE;
  uint32_t length = 0;
  on_chain[carrier->index] = true;
  PM_EACH(each, body->steps) {
    pm_step *step = *each;
    if (!step->needed || !links_of(step, on_chain))
      continue;
    on_chain[step->index] = true;
    if (passes_on_p(step, carrier, on_chain))
      continue;
    pm_op own = operation_of(step, on_chain);
    if (!own || (op && op != own))
      return false;
    op = own;
    step->sums = pm_real_step_p(step) && (op == PM_OP_ADD || op == PM_OP_MUL);
    length += step->sums;
    body->compared_extremes |= step->routine == PM_ROUTINE_COMPARISON;
  }
  body->sums += length > 0;
  body->long_sums |= length > 1;
  return op && on_chain[carrier->fed_by->index] &&
         (!carrier->access || pm_step_stride(body, carrier) == 0);
}

static bool may_trap_p(const pm_step *step) {
  switch (step->op) {
  case PM_OP_ADD:
  case PM_OP_SUB:
  case PM_OP_MUL:
  case PM_OP_DIV:
    return pm_real_step_p(step);
  case PM_OP_MIN:
  case PM_OP_MAX:
  case PM_OP_LT:
  case PM_OP_LE:
    return pm_real_step_p(step->in[0]);
  case PM_OP_CONVERT:
    return pm_real_step_p(step->in[0]) || pm_real_step_p(step);
  default:
    return false;
  }
}

static void find_spans(pm_loop_body *body) {
  uint32_t last_store = 0;
  PM_EACH(each, body->steps) {
    const pm_step *step = *each;
    for (int i = 0; i < PM_STEP_INPUTS && pm_works_p(step); i++)
      if (step->in[i])
        step->in[i]->spans_store |= step->in[i]->pointer && step->in[i]->index < last_store;
    last_store =
        pm_works_p(step) && step->op == PM_OP_STORE && step->pointer ? step->index : last_store;
  }
}

static void find_traits(pm_arena *arena, pm_loop_body *body) {
  uint32_t carried = 0;
  PM_EACH(each, body->steps) {
    const pm_step *step = *each;
    bool stores = step->op == PM_OP_STORE;
    body->in_order |= stores && step->needed && step->guard && !step->varies;
    if (!pm_works_p(step))
      continue;
    if (step->fed_by && !step->in_memory)
      body->in_order |= ++carried > MAX_CARRIED || !reduces_p(arena, body, step);
    body->in_order |= !pm_real_step_p(step) && (step->op == PM_OP_DIV || step->op == PM_OP_MOD);
    body->routines |= 1U << step->routine;
    body->branches |= step->conditional || step->op == PM_OP_SELECT;
    body->steady_branches |=
        (step->guard && !step->guard->varies) || (step->op == PM_OP_SELECT && !step->in[0]->varies);
    body->traps |= step->conditional && may_trap_p(step);
    body->masks |= step->conditional && step->access;
    body->gathers |= step->gathers && !stores;
    body->scatters |= step->gathers && stores;
  }
}

static uint32_t count_exits(const pm_variant *variant) {
  const pm_analysis *analysis = variant->workload.analysis;
  uint32_t exits = 0;
  PM_EACH_NODE(ref, analysis->nest->loops.at[variant->loop])
    exits += analysis->nest->nodes.at[ref].op == PM_OP_EXIT &&
             pm_loop_of(analysis, ref) == (int)variant->loop;
  return exits;
}

bool pm_read_body(const pm_variant *variant, bool reloads, pm_loop_body *body) {
  const pm_loop_info *info = &variant->workload.analysis->loops[variant->loop];
  pm_ref own_first = variant->workload.nest->loops.at[variant->loop].first;
  if ((info->trips ? info->early_exit : count_exits(variant) > 1) ||
      !pm_list_steps(variant, body) || !find_variation(variant->arena, body, own_first, reloads) ||
      !find_needs(variant->arena, body, info->trips))
    return false;
  body->in_order |= !info->trips;
  find_spans(body);
  find_traits(variant->arena, body);
  return true;
}
