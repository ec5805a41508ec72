/* The Roofline view of a prediction.  Each roof is the time of an iteration if only that resource
   were busy, and the slowest decides.  For example, with roofs of 0.25 cycles for the flops, 0.5
   for L1 and 4 for memory, the Roofline time is 4.  It knows no latency and no penalty. */
#include "result/figures.h"

#include "base/number.h"

#include <math.h>

const char *pm_link_name(pm_arena *arena, uint32_t level, uint32_t caches) {
  return pm_format(arena, "%s-%s", pm_level_name(level, caches), pm_level_name(level + 1, caches));
}

double pm_memory_bytes(const pm_prediction *loop) {
  const pm_link *last = loop->links.count ? &loop->links.at[loop->links.count - 1] : NULL;
  return last ? pm_stored_value(last->load_bytes + last->store_bytes) : NAN;
}

double pm_roofline_cycles(const pm_prediction *loop) {
  double cycles = loop->roofs.count ? 0 : NAN;
  PM_EACH(roof, loop->roofs)
    cycles = pm_max(cycles, *roof);
  return cycles;
}

double pm_l1_bytes(const pm_prediction *loop) {
  double bytes = 0;
  PM_EACH(access, loop->accesses)
    bytes += access->stride_bytes != 0 ? access->element_bytes : 0;
  return bytes;
}

double pm_roof_bandwidth(const pm_machine *machine, uint32_t level) {
  if (level < pm_cache_count(machine)) {
    const pm_cache *cache = &machine->caches[level];
    double load = pm_bytes_per_cycle(machine, cache->load);
    double store = pm_bytes_per_cycle(machine, cache->store);
    return !level || cache->full_duplex ? load + store : pm_max(load, store);
  }
  double memory = pm_single_core_bandwidth(machine);
  for (int mix = 0; mix < PM_MIXES; mix++)
    memory = pm_max(memory, pm_bytes_per_cycle(machine, machine->single_core[mix]));
  return memory;
}
