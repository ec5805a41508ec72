/* A size that is assumed for one loop also decides what stays in the caches for the other loops of
   its nest.  Making such sizes small shows which predictions rest on that. */
#include "cpu/nest.h"

#include <math.h>
#include <string.h>

/* Traffic counts as changed if it moves by this share, and by these bytes per iteration. */
static const double changed_share = 0.02;
static const double changed_bytes = 1e-3;

bool pm_assumed_large_p(const pm_model *model, uint32_t loop) {
  return !model->loops[loop].has_inner && model->loops[loop].assumptions & PM_ASSUMES_OWN_SIZE;
}

static pm_shrunk_sizes values_of(pm_arena *arena, const pm_model *model, uint32_t shrunk) {
  const pm_sizes *sizes = &model->sizes;
  uint32_t loops = model->nest->loops.count;
  return (pm_shrunk_sizes){
      memcpy(PM_NEW(arena, double, sizes->atoms), sizes->binding.symbols,
             sizes->atoms * sizeof(double)),
      memcpy(PM_NEW(arena, double, loops), sizes->binding.trips, loops * sizeof(double)), shrunk};
}

void pm_restore_large_loops(pm_model *model, const pm_shrunk_sizes *shrunk) {
  pm_sizes *sizes = &model->sizes;
  memcpy(sizes->binding.symbols, shrunk->symbols, sizes->atoms * sizeof(double));
  memcpy(sizes->binding.trips, shrunk->trips, model->nest->loops.count * sizeof(double));
}

/* Each loop that warns asks for this, so the result is kept. */
pm_shrunk_sizes pm_shrink_large_loops(pm_arena *arena, pm_model *model) {
  pm_shrunk_sizes before = values_of(arena, model, model->small.count);
  if (model->small.symbols) {
    pm_restore_large_loops(model, &model->small);
    return before;
  }
  for (uint32_t loop = 0; loop < model->nest->loops.count; loop++)
    if (pm_assumed_large_p(model, loop)) {
      pm_rescale(arena, &model->sizes, loop, 1);
      before.count++;
    }
  model->small = values_of(model->arena, model, before.count);
  return before;
}

static bool has_own_sizes_p(const pm_model *model, uint32_t loop) {
  return model->analysis->loops[loop].accesses.count && model->loops[loop].host >= 0 &&
         !(model->loops[loop].assumptions & PM_ASSUMES_OWN_SIZE);
}

/* Returns, by loop, the bytes per iteration on all links at the present sizes, for those loops
   whose own data is not assumed to be large. */
static double *bytes_moved(pm_arena *arena, pm_model *model) {
  double *bytes = PM_NEW(arena, double, model->nest->loops.count);
  pm_shapes shapes = pm_shapes_make(arena, &model->sizes.binding, model->machine->line_bytes);
  for (uint32_t loop = 0; loop < model->nest->loops.count; loop++) {
    if (!has_own_sizes_p(model, loop))
      continue;
    pm_traffic traffic = pm_own_traffic(model, &shapes, loop);
    for (uint32_t level = 0; level < pm_cache_count(model->machine); level++)
      bytes[loop] += traffic.load[level] + traffic.store[level];
  }
  return bytes;
}

void pm_doubt_neighbours(pm_model *model) {
  bool any_large = false;
  bool any_other = false;
  for (uint32_t loop = 0; loop < model->nest->loops.count; loop++) {
    any_large |= pm_assumed_large_p(model, loop);
    any_other |= has_own_sizes_p(model, loop);
  }
  if (!any_large || !any_other)
    return;
  pm_arena scratch = pm_arena_scratch(model->arena);
  const double *beside_large = bytes_moved(&scratch, model);
  pm_shrunk_sizes shrunk = pm_shrink_large_loops(&scratch, model);
  const double *beside_small = bytes_moved(&scratch, model);
  pm_restore_large_loops(model, &shrunk);
  for (uint32_t loop = 0; loop < model->nest->loops.count; loop++) {
    double change = fabs(beside_large[loop] - beside_small[loop]);
    if (!(change > changed_bytes && change > changed_share * beside_large[loop]))
      continue;
    for (int at = (int)loop; at >= 0 && !(model->loops[at].assumptions & PM_ASSUMES_OWN_SIZE);
         at = model->analysis->loops[at].parent)
      model->loops[at].assumptions |= PM_ASSUMES_LARGE_NEIGHBOUR;
  }
  pm_arena_release(&scratch);
}
