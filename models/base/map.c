#include "base/map.h"

#include <string.h>

struct pm_map_slot {
  uint64_t key;
  uint32_t value; /* 0 marks a free slot */
};

uint64_t pm_hash_bytes(uint64_t hash, const void *bytes, size_t size) {
  const unsigned char *byte = bytes;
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

static struct pm_map_slot *find_slot(const pm_map *map, uint64_t key) {
  uint32_t mask = map->capacity - 1;
  uint32_t i = (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & mask;
  while (map->slots[i].value && map->slots[i].key != key)
    i = (i + 1) & mask;
  return &map->slots[i];
}

uint32_t pm_map_get(const pm_map *map, uint64_t key) {
  return map->count ? find_slot(map, key)->value : 0;
}

static void grow(pm_arena *arena, pm_map *map) {
  pm_map old = *map;
  map->capacity = old.capacity ? old.capacity * 2 : 32;
  map->slots = PM_NEW(arena, struct pm_map_slot, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.slots[i].value)
      *find_slot(map, old.slots[i].key) = old.slots[i];
}

void pm_map_set(pm_arena *arena, pm_map *map, uint64_t key, uint32_t value) {
  if (map->count >= map->capacity / 2)
    grow(arena, map);
  struct pm_map_slot *slot = find_slot(map, key);
  map->count += !slot->value;
  *slot = (struct pm_map_slot){key, value};
}
