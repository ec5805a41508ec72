/* The copies follow each other in the body.  An element that an earlier copy has loaded or stored
   is not loaded again, and only the last store to it is made.

   c[i][j] += a[i][k] * b[k][j], with i unrolled by 2 and k by 4, has 8 products for 4 loads of b, 2
   of c and 2 stores, in place of 16 loads and 8 stores.  It keeps 8 values of a in registers.

   Limit: arithmetic that is the same in several copies is still done in each. */
#include "advice/order/jammed.h"

#include "analysis/values.h"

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
  pm_arena *arena;
  pm_loop_body made;
  pm_step **places; /* by old step: the new one that has its value in the current copy */
  pm_map holders;   /* an element -> 1 + the step that has its content */
  pm_map storings;  /* an element -> 1 + the step that last stored it */
  bool reloads;
} jammer;

static pm_step *place_of(const jammer *j, const pm_step *old) {
  return old ? j->places[old->index] : NULL;
}

static pm_step *step_in(const jammer *j, const pm_map *steps, uint64_t element) {
  uint32_t known = element ? pm_map_get(steps, element) : 0;
  return known ? j->made.steps.at[known - 1] : NULL;
}

static pm_step *copy_step(jammer *j, const pm_step *old, uint64_t element) {
  bool loads = old->op == PM_OP_LOAD;
  if (loads && step_in(j, &j->holders, element))
    return step_in(j, &j->holders, element);
  pm_step *step = pm_duplicate(j->arena, old, 1, sizeof *step);
  step->index = j->made.steps.count;
  step->uses = 0;
  step->guard = place_of(j, old->guard);
  for (int i = 0; i < PM_STEP_INPUTS; i++)
    step->in[i] = place_of(j, old->in[i]);
  *PM_PUSH(j->arena, j->made.steps) = step;
  if (element && !(loads && j->reloads))
    pm_map_set(j->arena, &j->holders, element, 1 + (loads ? step : step->in[1])->index);
  if (element && !loads) {
    pm_step *earlier = step_in(j, &j->storings, element);
    if (earlier)
      earlier->needed = false;
    pm_map_set(j->arena, &j->storings, element, 1 + step->index);
  }
  return step;
}

static void count_uses(const pm_loop_body *body) {
  PM_EACH(each, body->steps) {
    if ((*each)->fed_by)
      (*each)->fed_by->uses++;
    for (int i = 0; i < PM_STEP_INPUTS && (*each)->needed; i++)
      if ((*each)->in[i])
        (*each)->in[i]->uses++;
  }
}

pm_loop_body pm_jam_body(const pm_variant *variant, const pm_loop_body *body, const pm_jam *jam,
                         bool reloads) {
  pm_arena *arena = variant->arena;
  jammer j = {arena, *body, PM_NEW(arena, pm_step *, body->steps.count), .reloads = reloads};
  j.made.steps = (__typeof__(j.made.steps)){0};
  j.made.sums *= pm_jam_copies(jam);
  for (uint32_t copy = 0; copy < pm_jam_copies(jam); copy++) {
    uint32_t first = j.made.steps.count;
    PM_EACH(each, body->steps) {
      const pm_step *step = *each;
      bool moves = pm_works_p(step) && step->access;
      pm_access_shape moved =
          moves ? copied(variant, jam, step->access, copy) : (pm_access_shape){0};
      if (!copy || pm_works_p(step))
        j.places[step->index] = copy_step(&j, step, moves ? element_of(&moved) : 0);
    }
    for (uint32_t at = first; at < j.made.steps.count; at++)
      j.made.steps.at[at]->fed_by = place_of(&j, j.made.steps.at[at]->fed_by);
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
  PM_EACH(each, body->steps) {
    const pm_step *step = *each;
    if (!pm_works_p(step))
      continue;
    registers += step->fed_by ? pm_jam_copies(jam) : 0;
    for (int i = 0; i < PM_STEP_INPUTS && !step->access; i++) {
      const pm_step *source = step->in[i];
      if (!source || source->varies || !pm_map_add(variant->arena, &counted, source->index + 1))
        continue;
      pm_levels levels = levels_of(values, source->ref, 0);
      registers += (levels >> level_of(variant, jam, 0) & 1 ? jam->factors[0] : 1) *
                   (levels >> level_of(variant, jam, 1) & 1 ? jam->factors[1] : 1);
    }
  }
  return registers;
}
