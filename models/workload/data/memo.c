/* Thresholds and turning points are found by trying other sizes for one loop, and each trial needs
   the shapes of the loops beside it.  Those either do not have the size, or have been through the
   same trials for their other neighbours.  So a shape is kept under the values that it depends on.
 */
#include "workload/data/memo.h"

#include "base/map.h"

#include <string.h>

enum { MAX_SHAPES_PER_LOOP = 64 };

typedef PM_ARRAY(const double *) values;

typedef struct pm_shape_memo {
  pm_arena *arena;
  values
      *inputs; /* by loop: the places in the binding that its shape reads; none until asked for */
  PM_ARRAY(pm_shape *) shapes;
  pm_map numbers; /* key -> 1 + position in shapes */
} memo;

void pm_remember_shapes(pm_arena *arena, pm_binding *binding) {
  binding->memo = PM_NEW(arena, memo, 1);
  binding->memo->arena = arena;
  binding->memo->inputs = PM_NEW(arena, values, binding->analysis->nest->loops.count);
}

static values inputs_of(pm_arena *arena, const pm_binding *binding, uint32_t loop) {
  const pm_analysis *analysis = binding->analysis;
  values inputs = {0};
  pm_indices symbols = {0};
  for (int at = (int)loop; at >= 0; at = analysis->loops[at].parent) {
    const pm_loop_info *info = &analysis->loops[at];
    *PM_PUSH(arena, inputs) = &binding->trips[at];
    for (uint32_t wheel = 0; wheel <= info->wheels; wheel++) {
      const pm_poly *trips = wheel < info->wheels ? info->wheel_trips[wheel] : info->trips;
      if (trips)
        pm_poly_symbols(&analysis->algebra, trips, arena, &symbols);
    }
  }
  PM_EACH(access, analysis->loops[loop].accesses)
    pm_poly_symbols(&analysis->algebra, access->address, arena, &symbols);
  PM_EACH(symbol, symbols)
    *PM_PUSH(arena, inputs) = &binding->symbols[*symbol];
  return inputs;
}

/* This runs for every neighbour in every trial, so it has one round where pm_hash_mix has four. */
static uint64_t mix(uint64_t key, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  key = (key ^ bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
  return key ^ key >> 29;
}

static uint64_t key_of(const pm_shapes *shapes, const values *inputs, uint32_t loop) {
  uint64_t key = mix(mix(PM_HASH_SEED, loop), shapes->line_bytes);
  PM_EACH(input, *inputs)
    key = mix(key, **input);
  return key;
}

const pm_shape *pm_neighbour_shape(pm_shapes *shapes, uint32_t loop) {
  const pm_binding *binding = shapes->binding;
  memo *kept = binding->memo;
  if (shapes->by_loop[loop])
    return shapes->by_loop[loop];
  if (!binding->analysis->loops[loop].accesses.count)
    return NULL;
  if (!kept)
    return pm_shape_of(shapes, loop);
  if (!kept->inputs[loop].count)
    kept->inputs[loop] = inputs_of(kept->arena, binding, loop);
  uint64_t key = key_of(shapes, &kept->inputs[loop], loop);
  uint32_t number = pm_map_get(&kept->numbers, key);
  if (number)
    return shapes->by_loop[loop] = kept->shapes.at[number - 1];
  if (kept->shapes.count >= MAX_SHAPES_PER_LOOP * binding->analysis->nest->loops.count)
    return pm_shape_of(shapes, loop);
  pm_shapes lasting = *shapes;
  lasting.arena = kept->arena;
  pm_shape_of(&lasting, loop);
  *PM_PUSH(kept->arena, kept->shapes) = shapes->by_loop[loop];
  pm_map_set(kept->arena, &kept->numbers, key, kept->shapes.count);
  return shapes->by_loop[loop];
}
