/* A variant keeps the sizes of the original, assumed ones included, and shares all that it does not
   change.  Changes of data and order are made to the shapes: the strides, addresses and trip counts
   as numbers. */
#include "advice/change/variant.h"

#include "base/number.h"
#include "ir/copy.h"

pm_variant *pm_vary(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop) {
  const pm_workload *base = &timed->workload;
  const pm_timed_loop *own = &timed->loops[loop];
  int parent = base->analysis->loops[loop].parent;
  pm_variant *v = pm_reserve(arena, 1, sizeof *v);
  *v = (pm_variant){
      arena,
      timed->machine,
      *timed->function,
      *base,
      pm_duplicate(arena, base->shapes.by_loop, base->nest->loops.count, sizeof(pm_shape *)),
      loop,
      own->code,
      own->splits,
      own->code.entry.setup *
          pm_shape_of(&base->shapes, pm_running_loop(base->nest, loop))->own_trips *
          (parent < 0 ? 1 : pm_max(1, base->nest->loops.at[parent].jam)),
      false};
  v->function.forms.capacity = v->function.forms.count;
  v->workload.shapes.by_loop = v->shapes;
  return v;
}

pm_loop *pm_edit_loops(pm_variant *variant) {
  pm_nest *nest = pm_duplicate(variant->arena, variant->workload.nest, 1, sizeof *nest);
  variant->workload = pm_renested(&variant->workload, nest);
  return nest->loops.at = PM_DUPLICATE(variant->arena, nest->loops.at, nest->loops.count);
}

pm_shape *pm_edit_shape(pm_variant *variant, uint32_t loop) {
  pm_shape *shape = pm_duplicate(variant->arena, variant->shapes[loop], 1, sizeof *shape);
  shape->accesses.at = PM_DUPLICATE(variant->arena, shape->accesses.at, shape->accesses.count);
  shape->accesses.capacity = shape->accesses.count;
  variant->shapes[loop] = shape;
  return shape;
}

void pm_start_access_at(const pm_shape *shape, pm_access_shape *access, double start) {
  access->centre += start - pm_shape_start(shape, access);
}

void pm_absorb_accesses(pm_variant *variant, uint32_t from) {
  pm_shape *theirs = pm_edit_shape(variant, from);
  pm_shape *ours = pm_edit_shape(variant, variant->loop);
  PM_EACH(access, theirs->accesses) {
    pm_access_shape *moved = PM_PUSH(variant->arena, ours->accesses);
    *moved = *access;
    pm_start_access_at(ours, moved, pm_shape_start(theirs, access));
  }
  theirs->accesses.count = 0;
}

void pm_place_again(pm_variant *variant, pm_placement placement) {
  variant->workload = pm_placed(variant->arena, variant->machine, &variant->workload, placement);
}

static void time_again(pm_variant *v, bool instructions) {
  const pm_loop *facts = &v->workload.nest->loops.at[v->loop];
  pm_run run = pm_run_of(v->arena, &v->workload, v->loop);
  run.setup_cycles = v->setup_cycles;
  if (instructions) {
    pm_add_distances(&v->workload, v->loop, &run);
    v->code = pm_time_code(v->arena, &v->function, facts, v->machine, &run);
  } else {
    v->code.entry = pm_entry_costs_of(v->arena, &v->function, facts, v->machine, &run, &v->code);
  }
  v->code.missed = pm_missed_branches_of(v->arena, &v->workload, v->loop, &v->code.core);
  v->splits = pm_splits_of(v->machine, &v->workload, v->loop, &v->code);
}

void pm_enter_again(pm_variant *variant) {
  time_again(variant, false);
}

void pm_choose_code_again(pm_variant *variant) {
  time_again(variant, true);
}

pm_timing pm_variant_timing(const pm_variant *variant) {
  return pm_time_loop(variant->arena, variant->machine, &variant->workload, variant->loop,
                      &variant->code, variant->splits);
}

double pm_variant_cycles(const pm_variant *variant) {
  return pm_variant_timing(variant).by_level[pm_cache_count(variant->machine)];
}
