#include "base/map.h"

#include <string.h>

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

static inline void put(pm_map *map, uint64_t key, uint32_t value) {
  uint32_t i = pm_map_slot(map, key);
  map->count += !map->values[i];
  map->keys[i] = key;
  map->values[i] = value;
}

__attribute__((noinline)) static void grow(pm_arena *arena, pm_map *map) {
  uint32_t capacity = !map->capacity ? 32 : map->capacity * (map->capacity < 512 ? 4 : 2);
  pm_map grown = {pm_reserve(arena, capacity, sizeof *map->keys), PM_NEW(arena, uint32_t, capacity),
                  0, capacity};
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->values[i])
      put(&grown, map->keys[i], map->values[i]);
  *map = grown;
}

void pm_map_set(pm_arena *arena, pm_map *map, uint64_t key, uint32_t value) {
  if (map->count >= map->capacity / 2)
    grow(arena, map);
  put(map, key, value);
}
