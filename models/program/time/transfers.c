/* Where data lies that no loop model sees, and what it takes to fetch: that of library calls, and
   what a loop touches in its own body and in callees without loops.

   Each cache misses the share of the bytes that their reuse distance loses (memory/capacity.c), and
   writes back as much of what is written.  ECM turns that traffic into time.  So 8 MB that were
   last used 100 MB ago come from memory, and at 10 B a cycle they take 800,000 cycles.

   Limit: the data is taken to be read in streams, once. */
#include "program/time/timer.h"

#include "cpu/ecm.h"

static pm_cache_misses misses_of(pm_edge edge, const pm_touches *touches, const pm_reuse *reuses) {
  pm_cache_misses misses = {0};
  for (uint32_t i = 0; i < touches->count; i++) {
    double bytes = touches->at[i].bytes * (1 - pm_reused_share(edge, &reuses[i], 1));
    misses.load += bytes;
    misses.store += touches->at[i].writes ? bytes : 0;
    misses.streams += bytes > 0;
  }
  return misses;
}

uint32_t pm_level_of(const pm_machine *machine, double cores, const pm_touches *touches,
                     const pm_reuse *reuses) {
  double bytes = 0;
  PM_EACH(touch, *touches)
    bytes += touch->bytes;
  uint32_t level = 0;
  while (level < pm_cache_count(machine) &&
         misses_of(pm_edge_of(machine, level, cores), touches, reuses).load > bytes / 2)
    level++;
  return level;
}

double pm_transfer_cycles(const pm_machine *machine, double cores, const pm_touches *touches,
                          const pm_reuse *reuses) {
  pm_misses misses = {0};
  for (uint32_t level = 0; level < pm_cache_count(machine); level++)
    misses.at[level] = misses_of(pm_edge_of(machine, level, cores), touches, reuses);
  if (misses.at[0].load == 0)
    return 0;
  pm_work work = {.traffic = pm_traffic_from(&misses, machine)};
  return pm_ecm(&work, machine, &(pm_inputs){.ranks = (uint32_t)cores}, 1)
      .by_level[pm_cache_count(machine)];
}
