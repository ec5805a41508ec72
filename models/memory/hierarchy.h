/* The caches of one core, line by line. */
#ifndef PM_MEMORY_HIERARCHY_H
#define PM_MEMORY_HIERARCHY_H

#include "machine/machine.h"

/* Lines, for each cache. */
typedef struct pm_line_counts {
  double missed[PM_MAX_CACHES];
  double unsure[PM_MAX_CACHES]; /* those misses that came before their set was full */
  double dirtied[PM_MAX_CACHES];
} pm_line_counts;

typedef struct pm_sim_cache {
  uint64_t *entries; /* each set's, the most recently used first; 0 is an empty way */
  bool *filled;      /* by set */
  uint32_t sets, ways;
  bool physical; /* its index has bits above the page offset */
  bool victim;
} pm_sim_cache;

typedef struct pm_hierarchy {
  pm_sim_cache caches[PM_MAX_CACHES];
  uint32_t count;
  uint32_t line_shift, page_shift; /* from bytes to lines, and from lines to pages */
  uint64_t work;                   /* done so far; an access that hits L1 is about 1 */
} pm_hierarchy;

/* Makes the empty caches of one of CORES active cores in ARENA.  Returns false if they are too
   large, or their line is not a power of two. */
bool pm_hierarchy_make(pm_arena *arena, const pm_machine *machine, double cores,
                       pm_hierarchy *hierarchy);
void pm_hierarchy_empty(pm_hierarchy *hierarchy);

/* Uses the line with the number LINE, which is below 2^62.  Returns whether it was in L1. */
bool pm_touch(pm_hierarchy *hierarchy, uint64_t line, bool write, pm_line_counts *counts);

#endif
