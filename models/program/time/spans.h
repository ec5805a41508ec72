/* Sets of addresses, as sorted spans that neither overlap nor touch. */
#ifndef PM_PROGRAM_TIME_SPANS_H
#define PM_PROGRAM_TIME_SPANS_H

#include "base/map.h"

typedef struct pm_address_span {
  double low, high; /* HIGH is the first address after it */
} pm_address_span;

/* A zeroed one is empty. */
typedef struct pm_address_set {
  pm_address_span *at;
  uint32_t count, capacity;
  uint64_t hash; /* equal sets have the same */
} pm_address_set;

/* These return how many addresses were really added or removed. */
double pm_add_addresses(pm_arena *arena, pm_address_set *set, pm_address_span span);
double pm_remove_addresses(pm_arena *arena, pm_address_set *set, pm_address_span span);
/* Returns the span of SET that holds ADDRESS; an empty one at ADDRESS if there is none. */
pm_address_span pm_span_around(const pm_address_set *set, double address);

static inline uint64_t pm_hash_address(uint64_t hash, double address) {
  return pm_hash_mix(hash, (uint64_t)(int64_t)address);
}

#endif
