/* How much of a working set a cache keeps, if the data spreads evenly over its sets. */
#ifndef PM_MEMORY_CAPACITY_H
#define PM_MEMORY_CAPACITY_H

#include "workload/workload.h"

/* All of a working set stays up to the first size, and nothing of it from the second. */
typedef struct pm_edge {
  double usable_bytes, exceeded_bytes;
} pm_edge;

/* Returns the edge of cache LEVEL for one of CORES active cores. */
pm_edge pm_edge_of(const pm_machine *machine, uint32_t level, double cores);

/* Returns the share of a working set of BYTES that stays. */
double pm_kept_share(pm_edge edge, double bytes);

/* Returns the share of some data that stays until its REUSE, given that the share MOST does. */
double pm_reused_share(pm_edge edge, const pm_reuse *reuse, double most);

#endif
