/* Thresholds and turning points are found by trying other sizes for one loop, and each trial needs
   the shapes of the loops beside it.  Those either do not have the size, or have been through the
   same trials for their other neighbours.  So a shape is kept under the values that it depends on.
 */
#include "workload/data/memo.h"

#include "workload/data/candidates.h"

#include <string.h>

enum { MAX_SHAPES_PER_LOOP = 64 };

static const pm_indices *symbols_in(pm_arena *arena, const pm_analysis *analysis, uint32_t loop) {
  pm_indices *symbols = PM_NEW(arena, pm_indices, 1);
  for (int at = (int)loop; at >= 0; at = analysis->loops[at].parent) {
    const pm_loop_info *info = &analysis->loops[at];
    for (uint32_t wheel = 0; wheel <= info->wheels; wheel++) {
      const pm_poly *trips = wheel < info->wheels ? info->wheel_trips[wheel] : info->trips;
      if (trips)
        pm_poly_symbols(&analysis->algebra, trips, arena, symbols);
    }
  }
  PM_EACH(access, analysis->loops[loop].accesses)
    pm_poly_symbols(&analysis->algebra, access->address, arena, symbols);
  return symbols;
}

/* This runs for every neighbour in every trial, so it has one round where pm_hash_mix has four. */
static uint64_t mix(uint64_t key, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  key = (key ^ bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
  return key ^ key >> 29;
}

static const pm_shape *recall(pm_arena *arena, pm_shape_memo *memo, const pm_binding *binding,
                              double line_bytes, uint32_t loop) {
  uint32_t count = binding->nest->loops.count;
  if (!memo->symbols)
    memo->symbols = PM_NEW(memo->arena, const pm_indices *, count);
  if (!memo->symbols[loop])
    memo->symbols[loop] = symbols_in(memo->arena, binding->analysis, loop);
  uint64_t key = mix(PM_HASH_SEED, loop);
  for (int at = (int)loop; at >= 0; at = binding->analysis->loops[at].parent)
    key = mix(key, binding->trips[at]);
  PM_EACH(symbol, *memo->symbols[loop])
    key = mix(key, binding->symbols[*symbol]);
  uint32_t number = pm_map_get(&memo->numbers, key);
  if (number)
    return memo->shapes.at[number - 1];
  if (memo->shapes.count >= MAX_SHAPES_PER_LOOP * count)
    return pm_make_shape(arena, binding, line_bytes, loop);
  pm_shape *shape = pm_make_shape(memo->arena, binding, line_bytes, loop);
  shape->centre.symbols = shape->centre.data = NULL; /* it outlives them */
  *PM_PUSH(memo->arena, memo->shapes) = shape;
  pm_map_set(memo->arena, &memo->numbers, key, memo->shapes.count);
  return shape;
}

void pm_near_loops(const pm_analysis *analysis, uint32_t loop, uint32_t *first, uint32_t *end) {
  *first = loop;
  *end = analysis->loops[loop].end;
  for (uint32_t seen = 0; *first && seen < PM_MAX_NEIGHBOURS;)
    seen += analysis->loops[--*first].accesses.count;
  for (uint32_t seen = 0; *end < analysis->nest->loops.count && seen < PM_MAX_NEIGHBOURS;)
    seen += analysis->loops[(*end)++].accesses.count;
}

pm_shapes pm_shapes_near(pm_arena *arena, const pm_shapes *base, const pm_binding *binding,
                         uint32_t loop, pm_shape_memo *memo) {
  const pm_shape **by_loop = PM_NEW(arena, const pm_shape *, binding->nest->loops.count);
  uint32_t at, end;
  for (pm_near_loops(binding->analysis, loop, &at, &end); at < end; at++)
    if (pm_inside_p(binding->analysis, at, loop))
      by_loop[at] = pm_make_shape(arena, binding, base->line_bytes, at);
    else if (binding->analysis->loops[at].accesses.count)
      by_loop[at] = recall(arena, memo, binding, base->line_bytes, at);
  return (pm_shapes){*binding, base->line_bytes, by_loop, base->blocks};
}
