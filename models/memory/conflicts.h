/* Which reuses of a loop are lost because their lines crowd into a few sets. */
#ifndef PM_MEMORY_CONFLICTS_H
#define PM_MEMORY_CONFLICTS_H

#include "workload/data/layout.h"
#include "memory/sets.h"

/* The reuses that come after more than `shortest` iterations and at most `length`. */
typedef struct pm_window {
  double shortest, length;
  double bytes; /* its working set */
  /* The rest is private to conflicts.c, and zeroed at first. */
  PM_ARRAY(struct pm_piece) pieces;
  double loose_bytes; /* of the data whose place is unknown */
  bool cut;
  uint32_t probes;
  double survivors;
} pm_window;

/* Whether the place of a line can change its fate over WINDOW.  Call this first for each cache. */
bool pm_contested_p(pm_arena *arena, const pm_layout *layout, const pm_sets *sets,
                    pm_window *window);

/* Returns the share of FAMILY's reuses in WINDOW that hit, where EVEN_SHARE of them would if all
   sets were loaded alike.  Returns NaN if it has none. */
double pm_surviving_share(const pm_layout *layout, const pm_sets *sets, pm_window *window,
                          const pm_family *family, double even_share);

#endif
