/* A variant keeps the sizes of the original, assumed ones included, and shares all that it does not
   change.  Changes of data and order are made to the shapes: the strides, addresses and trip counts
   as numbers. */
#include "advice/change/variant.h"

#include "base/number.h"
#include "workload/sizes/placement.h"

#include <math.h>
#include <string.h>

static void *duplicate(pm_arena *arena, const void *items, size_t count, size_t size) {
  void *copy = pm_reserve(arena, count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

#define DUPLICATE(arena, items, count) duplicate((arena), (items), (count), sizeof(*(items)))

uint32_t pm_running_loop(const pm_nest *nest, uint32_t loop) {
  uint32_t runs_as = nest->loops.at[loop].runs_as;
  return runs_as ? runs_as - 1 : loop;
}

pm_variant *pm_vary(pm_arena *arena, pm_model *model, uint32_t loop) {
  uint32_t count = model->nest->loops.count;
  pm_variant *v = PM_NEW(arena, pm_variant, 1);
  *v = (pm_variant){*model, *model->function, *model->nest, *model->analysis, *model->inputs, loop,
                    0};
  v->function.forms.capacity = v->function.forms.count;
  v->analysis.nest = &v->nest;
  v->model.arena = arena;
  v->model.function = &v->function;
  v->model.nest = &v->nest;
  v->model.inputs = &v->inputs;
  v->model.loops = pm_reserve(arena, count, sizeof *model->loops);
  memcpy(v->model.loops + loop, model->loops + loop,
         (model->analysis->loops[loop].end - loop) * sizeof *model->loops);
  v->model.simulated = NULL;
  v->model.sizes.binding.analysis = &v->analysis;
  v->model.shapes = pm_shapes_make(arena, &v->model.sizes.binding, model->shapes.line_bytes);
  for (uint32_t each = 0; each < count; each++)
    v->model.shapes.by_loop[each] = model->shapes.by_loop[each];

  int parent = model->analysis->loops[loop].parent;
  v->setup_cycles = model->loops[loop].entry.setup *
                    pm_shape_of(&model->shapes, pm_running_loop(model->nest, loop))->own_trips *
                    (parent < 0 ? 1 : pm_max(1, model->nest->loops.at[parent].jam));
  return v;
}

pm_loop *pm_edit_loops(pm_variant *variant) {
  pm_nest *nest = &variant->nest;
  return nest->loops.at = DUPLICATE(variant->model.arena, nest->loops.at, nest->loops.count);
}

pm_shape *pm_edit_shape(pm_variant *variant, uint32_t loop) {
  pm_shapes *shapes = &variant->model.shapes;
  pm_shape *shape = DUPLICATE(shapes->arena, pm_shape_of(shapes, loop), 1);
  shape->accesses.at = DUPLICATE(shapes->arena, shape->accesses.at, shape->accesses.count);
  shape->accesses.capacity = shape->accesses.count;
  return shapes->by_loop[loop] = shape;
}

void pm_start_access_at(const pm_shape *shape, pm_access_shape *access, double start) {
  access->centre += start - pm_shape_start(shape, access);
}

void pm_absorb_accesses(pm_variant *variant, uint32_t from) {
  pm_shape *theirs = pm_edit_shape(variant, from);
  pm_shape *ours = pm_edit_shape(variant, variant->loop);
  PM_EACH(access, theirs->accesses) {
    pm_access_shape *moved = PM_PUSH(variant->model.arena, ours->accesses);
    *moved = *access;
    pm_start_access_at(ours, moved, pm_shape_start(theirs, access));
  }
  theirs->accesses.count = 0;
}

void pm_place_again(pm_variant *variant) {
  pm_model *model = &variant->model;
  if (variant->inputs.traffic != PM_TRAFFIC_LC)
    model->sizes.binding.blocks =
        pm_place_blocks(&model->shapes, &model->sizes, variant->inputs.placement);
}

void pm_enter_again(pm_variant *variant) {
  pm_model *model = &variant->model;
  pm_loop_model *state = &model->loops[variant->loop];
  if (variant->inputs.traffic == PM_TRAFFIC_LC)
    return;
  state->entry = pm_entry_costs_of(model, variant->loop, variant->setup_cycles);
  state->splits = pm_splits_of(model, variant->loop);
}

void pm_choose_code_again(pm_variant *variant) {
  pm_model *model = &variant->model;
  uint32_t loop = variant->loop;
  pm_run run = {.trips = pm_shape_of(&model->shapes, pm_running_loop(model->nest, loop))->own_trips,
                .innermost = true,
                .read_back_after = INFINITY,
                .carried_over = INFINITY};
  model->loops[loop].code = pm_choose_code(model->arena, model->function,
                                           &model->nest->loops.at[loop], model->machine, &run);
  pm_enter_again(variant);
}

double pm_variant_cycles(pm_variant *variant) {
  pm_model *model = &variant->model;
  return pm_model_machine_loop(model, &model->shapes, variant->loop)
      .by_level[pm_cache_count(model->machine)];
}
