/* The trie against a plain array, with old states kept. */
#include "../test.h"

#include "base/number.h"
#include "base/trie.h"

#include <string.h>

enum { KEYS = 300, STATES = 40, CHANGES = 25 };

typedef struct kept {
  pm_trie *trie;
  void *items[KEYS];
} kept;

/* The keys ascend, and differ in both their low and their high bits. */
static uint64_t key_at(uint32_t position) {
  return (uint64_t)(position / 20) << 58 | (uint64_t)(position % 20) * (position % 20) * 24;
}

static void change(pm_trie_writer *writer, kept *own, uint64_t *seed) {
  static char items[1000];
  uint32_t first = pm_random(seed) % KEYS;
  if (pm_random(seed) % 8) {
    own->items[first] = &items[pm_random(seed) % sizeof items];
    own->trie = pm_trie_set(writer, own->trie, key_at(first), own->items[first]);
    return;
  }
  uint32_t last = first + pm_random(seed) % 30;
  last = last < KEYS ? last : KEYS - 1;
  memset(&own->items[first], 0, (last + 1 - first) * sizeof *own->items);
  own->trie = pm_trie_remove(writer, own->trie, key_at(first), key_at(last));
}

static const kept *draw_states(void) {
  kept *states = PM_NEW(&arena, kept, STATES);
  pm_trie_writer writer = {.arena = &arena};
  uint64_t seed = 1;
  for (uint32_t i = 1; i < STATES; i++) {
    states[i] = states[pm_random(&seed) % i];
    writer.epoch++;
    for (int made = 0; made < CHANGES; made++)
      change(&writer, &states[i], &seed);
  }
  return states;
}

TEST(every_state_keeps_its_items_in_order) {
  const kept *states = draw_states();
  for (const kept *own = states; own < states + STATES; own++) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < KEYS; i++) {
      assert_ptr_equal(pm_trie_get(own->trie, key_at(i)), own->items[i]);
      if (!own->items[i])
        continue;
      assert_ptr_equal(pm_trie_next(own->trie, &key), own->items[i]);
      assert_int_equal(key++, key_at(i));
    }
    assert_null(pm_trie_next(own->trie, &key));
  }
}

TEST(a_comparison_finds_just_the_differences) {
  const kept *states = draw_states();
  for (const kept *own = states + 1; own < states + STATES; own++) {
    pm_differences found = {0};
    pm_trie_compare(&arena, own[-1].trie, own->trie, &found);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < KEYS; i++)
      expected += own[-1].items[i] != own->items[i];
    assert_int_equal(found.count, expected);
    PM_EACH(place, found) {
      assert_ptr_not_equal(place->before, place->after);
      assert_ptr_equal(place->before, pm_trie_get(own[-1].trie, place->key));
      assert_ptr_equal(place->after, pm_trie_get(own->trie, place->key));
    }
  }
}

RUN(T(every_state_keeps_its_items_in_order), T(a_comparison_finds_just_the_differences))
