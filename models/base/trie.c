/* A big-endian Patricia tree with path copying. */
#include "base/trie.h"

struct pm_trie {
  uint64_t key; /* of a leaf; else the bits above `bit` that all its keys share */
  uint64_t bit; /* that tells its sides apart; 0 for a leaf */
  uint32_t epoch;
  union {
    pm_trie *sides[2];
    void *item;
  };
};

/* Returns the bits in which the keys under NODE may differ. */
static uint64_t free_bits(const pm_trie *node) {
  return node->bit ? node->bit | (node->bit - 1) : 0;
}

static bool holds_p(const pm_trie *node, uint64_t key) {
  return (key & ~free_bits(node)) == node->key;
}

static pm_trie *make(pm_trie_writer *writer, const pm_trie *model) {
  pm_trie *made = pm_reserve(writer->arena, 1, sizeof *made);
  *made = *model;
  made->epoch = writer->epoch;
  writer->nodes++;
  return made;
}

static pm_trie *own(pm_trie_writer *writer, pm_trie *node) {
  return node->epoch == writer->epoch ? node : make(writer, node);
}

void *pm_trie_get(const pm_trie *trie, uint64_t key) {
  while (trie && trie->bit)
    trie = trie->sides[(key & trie->bit) != 0];
  return trie && trie->key == key ? trie->item : NULL;
}

void *pm_trie_next(const pm_trie *trie, uint64_t *key) {
  const pm_trie *later = NULL;
  for (; trie && trie->bit && holds_p(trie, *key); trie = trie->sides[(*key & trie->bit) != 0])
    later = *key & trie->bit ? later : trie->sides[1];
  trie = trie && trie->key >= *key ? trie : later;
  while (trie && trie->bit)
    trie = trie->sides[0];
  if (!trie)
    return NULL;
  *key = trie->key;
  return trie->item;
}

pm_trie *pm_trie_set(pm_trie_writer *writer, pm_trie *trie, uint64_t key, void *item) {
  pm_trie **link = &trie;
  while (*link && holds_p(*link, key)) {
    pm_trie *node = *link = own(writer, *link);
    if (!node->bit) {
      node->item = item;
      return trie;
    }
    link = &node->sides[(key & node->bit) != 0];
  }
  pm_trie *leaf = make(writer, &(pm_trie){.key = key, .item = item});
  if (*link) {
    pm_trie fork = {.bit = UINT64_C(1) << (63 - __builtin_clzll(key ^ (*link)->key))};
    fork.key = key & ~free_bits(&fork);
    fork.sides[(key & fork.bit) != 0] = leaf;
    fork.sides[!(key & fork.bit)] = *link;
    leaf = make(writer, &fork);
  }
  *link = leaf;
  return trie;
}

pm_trie *pm_trie_remove(pm_trie_writer *writer, pm_trie *trie, uint64_t first, uint64_t last) {
  if (!trie || trie->key > last || (trie->key | free_bits(trie)) < first)
    return trie;
  if (trie->key >= first && (trie->key | free_bits(trie)) <= last)
    return NULL;
  pm_trie *low = pm_trie_remove(writer, trie->sides[0], first, last);
  pm_trie *high = pm_trie_remove(writer, trie->sides[1], first, last);
  if (!low || !high)
    return low ? low : high;
  if (low != trie->sides[0] || high != trie->sides[1]) {
    trie = own(writer, trie);
    trie->sides[0] = low;
    trie->sides[1] = high;
  }
  return trie;
}

/* Returns the part of NODE that lies on SIDE of the wider node WHOLE. */
static const pm_trie *part_of(const pm_trie *node, const pm_trie *whole, int side) {
  if (node && node->bit == whole->bit)
    return node->sides[side];
  return node && ((node->key & whole->bit) != 0) == side ? node : NULL;
}

void pm_trie_compare(pm_arena *arena, const pm_trie *before, const pm_trie *after,
                     pm_differences *found) {
  if (before == after)
    return;
  const pm_trie *wider = !after || (before && before->bit > after->bit) ? before : after;
  if (before && after && !(holds_p(wider, before->key) && holds_p(wider, after->key))) {
    pm_trie_compare(arena, before, NULL, found);
    pm_trie_compare(arena, NULL, after, found);
  } else if (wider->bit) {
    for (int side = 0; side < 2; side++)
      pm_trie_compare(arena, part_of(before, wider, side), part_of(after, wider, side), found);
  } else if (!before || !after || before->item != after->item) {
    *PM_PUSH(arena, *found) =
        (pm_difference){wider->key, before ? before->item : NULL, after ? after->item : NULL};
  }
}
