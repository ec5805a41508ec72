/* What a program has touched, and how long ago in bytes. */
#ifndef PM_PROGRAM_TIME_RECENCY_H
#define PM_PROGRAM_TIME_RECENCY_H

#include "workload/given/derived.h"

/* A use of BYTES of an object, between two offsets. */
typedef struct pm_touch {
  uint32_t object;
  double low, high, bytes;
  bool writes;
  double far_share, far_bytes; /* so much of it is known to have this distance at least */
} pm_touch;

typedef PM_ARRAY(pm_touch) pm_touches;

/* A repeat that is under way.  It touches BYTES in all, and has touched half of them. */
typedef struct pm_sweep {
  uint32_t since; /* its first epoch */
  double bytes;
  const struct pm_sweep *outer;
} pm_sweep;

/* Where some touches are made. */
typedef struct pm_vantage {
  const pm_sweep *sweeps; /* the innermost first; may be NULL */
  /* So many threads share out what was touched before this epoch. */
  double threads;
  uint32_t shared_since;
} pm_vantage;

/* An epoch is one set of touches.  Set ARENA and zero the rest. */
typedef struct pm_recency {
  pm_arena *arena;
  PM_ARRAY(struct pm_pieces) objects;
  pm_numbers sums; /* a Fenwick tree of the bytes that each epoch is still the last to have used */
  PM_ARRAY(struct pm_match) matches;
} pm_recency;

/* Returns the number that the next epoch gets. */
uint32_t pm_next_epoch(const pm_recency *recency);
void pm_add_epoch(pm_recency *recency, const pm_touches *touches);
/* OBJECT is gone, and another may take its place in the caches. */
void pm_forget_object(pm_recency *recency, uint32_t object);

/* Return the distinct bytes that were touched from EPOCH on: all, and those of OBJECT. */
double pm_bytes_since(const pm_recency *recency, uint32_t epoch);
double pm_object_bytes_since(const pm_recency *recency, uint32_t object, uint32_t epoch);

/* Sets REUSES[i] for TOUCHES[i], which are to be the next epoch. */
void pm_find_reuses(pm_recency *recency, const pm_touches *touches, const pm_vantage *vantage,
                    pm_reuse *reuses);

#endif
