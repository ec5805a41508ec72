/* What recorded runs have seen of how code behaves, at the size of a problem.  It is for the models
   of the core and the caches, and the same for all callers. */
#ifndef PM_RECORDED_OBSERVED_H
#define PM_RECORDED_OBSERVED_H

#include "recorded/estimates.h"

enum { PM_REUSE_POINTS = 4 };
/* An access jumps unless its line is one of so many last ones, or next to one. */
enum { PM_RECENT_LINES = 32, PM_SAMPLED_LINE_BYTES = 64 };

/* Of an access whose address depends on data. */
typedef struct pm_locality {
  uint32_t statement;
  double jumps;   /* the share of its runs that no prefetcher can foresee */
  double repeats; /* likewise, that have the address of the one before */
  /* The bytes of reuse distance that 1/6, 1/2, 5/6 and all of the jumps stay within. */
  double within[PM_REUSE_POINTS];
} pm_locality;

typedef PM_ARRAY(pm_locality) pm_localities;

static inline pm_locality pm_random_within(double bytes) {
  pm_locality random = {0, 1, 0, {bytes / 6, bytes / 2, 5 * bytes / 6, bytes}};
  return random;
}

/* Returns the share of the runs of an access that jump to a line which is not among the last BYTES
   that it has used. */
double pm_missed_share(const pm_locality *locality, double bytes);

/* Each figure is NaN if the runs do not tell. */
typedef struct pm_observed_loop {
  double mispredictions; /* in an iteration, of the branches of its own body that do not leave it */
  double changes;        /* the share of its entries whose trips are not those of the one before */
  double fallback;       /* the share of its iterations in the version for arrays that overlap */
  pm_localities localities;
  /* Of those branches, the runs in an iteration: of the ones that only pick a minimum or a maximum,
     with their part of the mispredictions; and of the others.  These are 0 rather than NaN. */
  double extremes, missed_extremes, other_branches;
} pm_observed_loop;

typedef struct pm_observed {
  pm_bound_sites sites;
  pm_observed_loop *loops; /* by cycle */
  pm_localities outside;   /* of the accesses in no loop */
  double *mispredictions;  /* by block: of one run, or 0 */
  int *cycle_of;           /* by block: the innermost loop around it, or -1 */
} pm_observed;

/* SKELETON is that of the function SYMBOL.  The result lives in ARENA. */
pm_observed pm_observe(pm_arena *arena, const pm_problem *problem, const pm_skeleton *skeleton,
                       const char *symbol);

#endif
