/* The copies follow each other in the body.  An element that an earlier copy has loaded or stored
   is not loaded again, and only the last store to it is made.

   c[i][j] += a[i][k] * b[k][j], with i unrolled by 2 and k by 4, has 8 products for 4 loads of b, 2
   of c and 2 stores, in place of 16 loads and 8 stores.  It keeps 8 values of a in registers.

   Limit: arithmetic that is the same in several copies is still done in each. */
#include "advice/order/jammed.h"

#include "analysis/values.h"

#include <string.h>

enum { MAX_OPERAND_DEPTH = 6 };

static uint32_t level_of(const pm_variant *variant, const pm_jam *jam, int which) {
  return variant->workload.analysis->loops[jam->loops[which]].level;
}

/* Returns ACCESS as the copy with the number COPY makes it, before its strides have grown. */
static pm_access_shape copied(const pm_variant *variant, const pm_jam *jam,
                              const pm_access_shape *access, uint32_t copy) {
  pm_access_shape moved = *access;
  for (int which = 0; which < PM_JAMMED_LOOPS; which++) {
    uint32_t level = level_of(variant, jam, which);
    uint32_t steps = which ? copy % jam->factors[1] : copy / jam->factors[1];
    moved.centre += steps * access->strides[level];
    moved.frame += access->guessed >> level & 1 ? (uint64_t)steps << 8 * which : 0;
  }
  return moved;
}

static uint64_t element_of(const pm_access_shape *access) {
  double centre = access->centre + 0.0;
  return pm_hash_bytes(pm_hash_bytes(access->array, &centre, sizeof centre), access->strides,
                       sizeof access->strides);
}

void pm_jam_accesses(pm_variant *variant, const pm_jam *jam) {
  const pm_shape *old = variant->shapes[variant->loop];
  for (uint32_t loop = jam->loops[jam->factors[0] == 1], top = loop;
       loop < variant->workload.analysis->loops[top].end; loop++)
    pm_edit_shape(variant, loop)->accesses.count = 0;
  pm_shape *shape = pm_edit_shape(variant, variant->loop);
  pm_map made = {0};
  for (uint32_t copy = 0; copy < pm_jam_copies(jam); copy++)
    PM_EACH(access, old->accesses) {
      pm_access_shape moved = copied(variant, jam, access, copy);
      if (pm_map_add(variant->arena, &made, pm_hash_mix(element_of(&moved), access->access->write)))
        *PM_PUSH(variant->arena, shape->accesses) = moved;
    }
  for (int which = 0; which < PM_JAMMED_LOOPS; which++) {
    uint32_t level = level_of(variant, jam, which);
    shape->trips[level] /= jam->factors[which];
    shape->centre.counters[level] /= jam->factors[which];
    PM_EACH(access, shape->accesses)
      access->strides[level] *= jam->factors[which];
  }
}

typedef struct jammer {
  const pm_variant *variant;
  const pm_loop_body *old;
  pm_loop_body made;
  pm_node *nodes;
  pm_ref *places;  /* by old step: the node that has its value in the current copy, or 0 */
  pm_map holders;  /* an element -> the node that has its content */
  pm_map storings; /* an element -> the node that last stored it */
  bool reloads;
} jammer;

static bool works_p(const pm_step *step) {
  return step->same_as == step && step->needed && step->varies;
}

static pm_ref place_of(const jammer *j, pm_ref ref) {
  const pm_step *step = pm_step_of(j->old, ref);
  pm_ref place = step ? j->places[step - j->old->steps.at] : 0;
  return place ? place : ref;
}

static pm_ref copy_step(jammer *j, const pm_step *old, uint64_t element) {
  bool loads = old->node->op == PM_OP_LOAD;
  if (loads && element && pm_map_get(&j->holders, element))
    return pm_map_get(&j->holders, element);
  pm_ref ref = j->made.first + j->made.steps.count;
  pm_step *step = &j->made.steps.at[j->made.steps.count++];
  pm_node *node = &j->nodes[ref];
  *node = *old->node;
  node->a = place_of(j, node->a);
  node->b = place_of(j, node->b);
  node->c = place_of(j, node->c);
  *step = *old;
  step->ref = ref;
  step->node = node;
  step->same_as = step;
  step->uses = 0;
  if (element && !(loads && j->reloads))
    pm_map_set(j->variant->arena, &j->holders, element, loads ? ref : node->b);
  if (element && !loads) {
    pm_step *earlier = pm_step_of(&j->made, pm_map_get(&j->storings, element));
    if (earlier)
      earlier->needed = false;
    pm_map_set(j->variant->arena, &j->storings, element, ref);
  }
  return ref;
}

static void count_use(const pm_loop_body *body, pm_ref ref) {
  pm_step *step = pm_step_of(body, ref);
  if (step)
    step->uses++;
}

static void count_uses(const pm_loop_body *body) {
  PM_EACH(step, body->steps) {
    const pm_node *node = step->node;
    count_use(body, step->fed_by);
    if (!step->needed || node->op == PM_OP_LOAD || node->op == PM_OP_PHI)
      continue;
    count_use(body, node->op == PM_OP_STORE ? 0 : node->a);
    count_use(body, node->b);
    count_use(body, node->c);
  }
}

pm_loop_body pm_jam_body(const pm_variant *variant, const pm_loop_body *body, const pm_jam *jam,
                         bool reloads) {
  pm_arena *arena = variant->arena;
  uint32_t most = body->steps.count * pm_jam_copies(jam);
  pm_nest *nest = pm_duplicate(arena, body->nest, 1, sizeof *nest);
  jammer j = {variant,
              body,
              *body,
              PM_NEW(arena, pm_node, nest->nodes.count + most),
              .reloads = reloads,
              .places = PM_NEW(arena, pm_ref, body->steps.count)};
  memcpy(j.nodes, nest->nodes.at, nest->nodes.count * sizeof *j.nodes);
  j.made.nest = nest;
  j.made.first = nest->nodes.count;
  j.made.steps.at = PM_NEW(arena, pm_step, most);
  j.made.steps.count = 0;
  nest->nodes.at = j.nodes;
  nest->nodes.count += most;
  for (uint32_t copy = 0; copy < pm_jam_copies(jam); copy++) {
    uint32_t first = j.made.steps.count;
    PM_EACH(step, body->steps) {
      if (!works_p(step))
        continue;
      pm_access_shape moved =
          step->access ? copied(variant, jam, step->access, copy) : (pm_access_shape){0};
      j.places[step - body->steps.at] = copy_step(&j, step, step->access ? element_of(&moved) : 0);
    }
    for (pm_step *step = j.made.steps.at + first; step < j.made.steps.at + j.made.steps.count;
         step++)
      step->fed_by = place_of(&j, step->fed_by);
  }
  count_uses(&j.made);
  return j.made;
}

/* Returns the levels along which the value REF changes. */
static pm_levels levels_of(pm_values *values, pm_ref ref, int depth) {
  const pm_analysis *analysis = values->analysis;
  const pm_node *node = &analysis->nest->nodes.at[ref];
  int loop = pm_loop_of(analysis, ref);
  if (!ref || loop < 0)
    return 0;
  if (node->op == PM_OP_LOAD)
    return pm_address_of(values, ref)->varies;
  if (node->op == PM_OP_PHI || depth == MAX_OPERAND_DEPTH)
    return pm_enclosing_levels(analysis, loop);
  return levels_of(values, node->a, depth + 1) | levels_of(values, node->b, depth + 1);
}

uint32_t pm_jam_registers(const pm_variant *variant, const pm_loop_body *body, const pm_jam *jam) {
  pm_values *values = pm_values_of(variant->arena, variant->workload.analysis);
  pm_map counted = {0};
  uint32_t registers = 0;
  PM_EACH(step, body->steps) {
    const pm_node *node = step->node;
    if (!works_p(step))
      continue;
    registers += step->fed_by ? pm_jam_copies(jam) : 0;
    const pm_ref operands[] = {node->a, node->b, node->c};
    for (size_t i = 0; i < PM_COUNT_OF(operands); i++) {
      const pm_step *source = pm_step_of(body, operands[i]);
      if (!operands[i] || pm_access_node_p(node) || node->op == PM_OP_PHI ||
          (source && source->varies) || !pm_map_add(variant->arena, &counted, operands[i]))
        continue;
      pm_levels levels = levels_of(values, operands[i], 0);
      registers += (levels >> level_of(variant, jam, 0) & 1 ? jam->factors[0] : 1) *
                   (levels >> level_of(variant, jam, 1) & 1 ? jam->factors[1] : 1);
    }
  }
  return registers;
}
