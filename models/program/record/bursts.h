/* What the sampled outcomes of a branch, and the sampled addresses of an access, say of it. */
#ifndef PM_PROGRAM_RECORD_BURSTS_H
#define PM_PROGRAM_RECORD_BURSTS_H

#include "base/arena.h"

enum { PM_DISTANCE_BINS = 160, PM_BINS_PER_OCTAVE = 4 };

/* A zeroed one has seen nothing. */
typedef struct pm_burst_sums {
  double events;
  double misses;         /* of a branch */
  double jumps, repeats; /* of an access */
  double *distances;     /* the jumps, by the logarithm of their reuse distance in bytes */
  double span;
} pm_burst_sums;

/* Adds one burst of a probe of KIND, whose ring has had EVENTS in all. */
void pm_add_burst(pm_arena *arena, pm_burst_sums *sums, uint32_t kind, const char *bytes,
                  size_t size, uint64_t events);

/* Returns the reuse distance in bytes that the share SHARE of the jumps stay within. */
double pm_reuse_quantile(const pm_burst_sums *sums, double share);

#endif
