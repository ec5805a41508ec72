/* Cores divide a shared cache evenly, and a victim cache adds to the cache before it.

   A cache does not lose a working set all at once.  Under LRU a set that is given one line too many
   loses them all, so a sweep starts to miss at the cache's size, and misses everywhere once every
   set has that line: at size * (1 + 1 / ways).  Other replacement rules, random page colours and
   other users of the cache widen this edge, so a machine may give its two ends as measured.
   Between them

       kept = log(exceeded / bytes) / log(exceeded / usable).

   An 8-way cache of 32 KiB keeps 49% of 34 KiB; LRU itself keeps 47%. */
#include "memory/capacity.h"

#include "base/number.h"

#include <math.h>

/* Data of this many times the capacity is lost whatever the machine says, as data of unknown size
   must be. */
enum { WIDEST_EDGE = 8 };

pm_edge pm_edge_of(const pm_machine *machine, uint32_t level, double cores) {
  const pm_cache *cache = &machine->caches[level];
  double alone = pm_capacity(machine, level, 1) * pm_smt(machine);
  double lru = 1 + 1 / cache->ways;
  double exceeded =
      cache->exceeded_bytes > 0 ? cache->exceeded_bytes : pm_max(alone, cache->usable_bytes) * lru;
  exceeded = pm_min(exceeded, WIDEST_EDGE * alone);
  double usable = cache->usable_bytes > 0 ? cache->usable_bytes : pm_min(alone, exceeded / lru);
  double share = pm_capacity(machine, level, cores) / alone;
  return (pm_edge){share * pm_min(usable, exceeded), share * exceeded};
}

double pm_kept_share(pm_edge edge, double bytes) {
  if (bytes <= edge.usable_bytes)
    return 1;
  return bytes < edge.exceeded_bytes
             ? log(edge.exceeded_bytes / bytes) / log(edge.exceeded_bytes / edge.usable_bytes)
             : 0;
}

double pm_reused_share(pm_edge edge, const pm_reuse *reuse, double most) {
  double near = pm_min(1, pm_kept_share(edge, reuse->bytes) / most);
  double far = pm_min(1, pm_kept_share(edge, reuse->far_bytes) / most);
  return near + reuse->far_share * (far - near);
}
