/* Hashing, and a hash table from 64-bit keys to non-zero 32-bit values. */
#ifndef PM_BASE_MAP_H
#define PM_BASE_MAP_H

#include "base/arena.h"

#include <stdbool.h>

/* FNV-1a.  Hashes are stored in notes, so the function is part of the format. */
#define PM_HASH_SEED UINT64_C(0xcbf29ce484222325)
uint64_t pm_hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t pm_hash_string(const char *text);

/* Folds WORD into HASH, for keys that are never stored. */
uint64_t pm_hash_mix(uint64_t hash, uint64_t word);

/* A zeroed map is empty.  It cannot be iterated, so no result can depend on key order. */
typedef struct pm_map {
  struct pm_map_slot *slots;
  uint32_t count, capacity;
} pm_map;

/* Returns the value of KEY, or 0. */
uint32_t pm_map_get(const pm_map *map, uint64_t key);
void pm_map_set(pm_arena *arena, pm_map *map, uint64_t key, uint32_t value);
/* For a map that is a set: adds KEY, and returns whether it is new. */
static inline bool pm_map_add(pm_arena *arena, pm_map *set, uint64_t key) {
  uint32_t before = set->count;
  pm_map_set(arena, set, key, 1);
  return set->count > before;
}

#endif
