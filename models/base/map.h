/* Hashing, and a hash table from 64-bit keys to non-zero 32-bit values. */
#ifndef PM_BASE_MAP_H
#define PM_BASE_MAP_H

#include "base/arena.h"

#include <stdbool.h>

/* FNV-1a.  Hashes are stored in notes, so the function is part of the format. */
#define PM_HASH_SEED UINT64_C(0xcbf29ce484222325)
uint64_t pm_hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t pm_hash_string(const char *text);

static inline uint64_t pm_scramble(uint64_t word) {
  word = (word ^ (word >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
  word = (word ^ (word >> 29)) * UINT64_C(0xbf58476d1ce4e5b9);
  return word ^ (word >> 32);
}

/* Folds WORD into HASH, for keys that are never stored. */
static inline uint64_t pm_hash_mix(uint64_t hash, uint64_t word) {
  return pm_scramble(pm_scramble(hash + PM_HASH_SEED) ^ word);
}

/* A zeroed map is empty.  It cannot be iterated, so no result can depend on key order. */
typedef struct pm_map {
  uint64_t *keys;
  uint32_t *values; /* 0 marks a free slot */
  uint32_t count, capacity;
} pm_map;

/* Returns the slot that KEY has or would get.  MAP must not be empty. */
static inline uint32_t pm_map_slot(const pm_map *map, uint64_t key) {
  uint32_t mask = map->capacity - 1;
  uint32_t i = (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & mask;
  while (map->values[i] && map->keys[i] != key)
    i = (i + 1) & mask;
  return i;
}

/* Returns the value of KEY, or 0. */
static inline uint32_t pm_map_get(const pm_map *map, uint64_t key) {
  return map->count ? map->values[pm_map_slot(map, key)] : 0;
}

void pm_map_set(pm_arena *arena, pm_map *map, uint64_t key, uint32_t value);
/* For a map that is a set: adds KEY, and returns whether it is new. */
static inline bool pm_map_add(pm_arena *arena, pm_map *set, uint64_t key) {
  uint32_t before = set->count;
  pm_map_set(arena, set, key, 1);
  return set->count > before;
}

#endif
