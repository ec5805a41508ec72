#include "base/map.h"

#include <string.h>

/* The values follow the keys, and 0 marks a free slot.  So the keys need not be zeroed. */
struct pm_map_slot {
  uint64_t key;
};

uint64_t pm_hash_bytes(uint64_t hash, const void *bytes, size_t size) {
  const unsigned char *byte = bytes;
#pragma GCC unroll 4
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ byte[i]) * UINT64_C(0x100000001b3);
  return hash;
}

uint64_t pm_hash_string(const char *text) {
  return pm_hash_bytes(PM_HASH_SEED, text, strlen(text));
}

static uint64_t scramble(uint64_t word) {
  word = (word ^ (word >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
  word = (word ^ (word >> 29)) * UINT64_C(0xbf58476d1ce4e5b9);
  return word ^ (word >> 32);
}

uint64_t pm_hash_mix(uint64_t hash, uint64_t word) {
  return scramble(scramble(hash + PM_HASH_SEED) ^ word);
}

static uint32_t *values_of(const pm_map *map) {
  return (uint32_t *)(map->slots + map->capacity);
}

static inline uint32_t find_slot(const pm_map *map, uint64_t key) {
  uint32_t mask = map->capacity - 1;
  uint32_t i = (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & mask;
  while (values_of(map)[i] && map->slots[i].key != key)
    i = (i + 1) & mask;
  return i;
}

uint32_t pm_map_get(const pm_map *map, uint64_t key) {
  return map->count ? values_of(map)[find_slot(map, key)] : 0;
}

static inline void put(pm_map *map, uint64_t key, uint32_t value) {
  uint32_t i = find_slot(map, key);
  map->count += !values_of(map)[i];
  map->slots[i].key = key;
  values_of(map)[i] = value;
}

__attribute__((noinline)) static void grow(pm_arena *arena, pm_map *map) {
  uint32_t capacity = !map->capacity ? 32 : map->capacity * (map->capacity < 512 ? 4 : 2);
  pm_map grown = {pm_reserve(arena, capacity, sizeof *map->slots + sizeof(uint32_t)), 0, capacity};
  memset(values_of(&grown), 0, capacity * sizeof(uint32_t));
  for (uint32_t i = 0; i < map->capacity; i++)
    if (values_of(map)[i])
      put(&grown, map->slots[i].key, values_of(map)[i]);
  *map = grown;
}

void pm_map_set(pm_arena *arena, pm_map *map, uint64_t key, uint32_t value) {
  if (map->count >= map->capacity / 2)
    grow(arena, map);
  put(map, key, value);
}
