/* An ordered map from 64-bit keys to pointers, of which old states can be kept for nothing.  Two
   states share what they have in common, so comparing them costs only as much as they differ. */
#ifndef PM_BASE_TRIE_H
#define PM_BASE_TRIE_H

#include "base/arena.h"

#include <stdbool.h>

/* NULL is the empty one. */
typedef struct pm_trie pm_trie;

/* Nodes of the present epoch are changed in place.  Start a new one before keeping a state. */
typedef struct pm_trie_writer {
  pm_arena *arena;
  uint32_t epoch;
  uint64_t nodes; /* made so far */
} pm_trie_writer;

void *pm_trie_get(const pm_trie *trie, uint64_t key);
/* Returns the item with the least key from *KEY on, which is set to that; or NULL. */
void *pm_trie_next(const pm_trie *trie, uint64_t *key);

/* These return the new state.  ITEM is not NULL, and LAST is included. */
pm_trie *pm_trie_set(pm_trie_writer *writer, pm_trie *trie, uint64_t key, void *item);
pm_trie *pm_trie_remove(pm_trie_writer *writer, pm_trie *trie, uint64_t first, uint64_t last);

typedef struct pm_difference {
  uint64_t key;
  void *before, *after; /* NULL where it is absent */
} pm_difference;

typedef PM_ARRAY(pm_difference) pm_differences;

/* Appends to FOUND where the two states differ. */
void pm_trie_compare(pm_arena *arena, const pm_trie *before, const pm_trie *after,
                     pm_differences *found);

#endif
