/* Reuse distances of ranges, against those of an LRU stack of lines. */
#include "../test.h"

#include "base/number.h"
#include "program/time/recency.h"

static const pm_vantage alone = {.threads = 1};

static pm_touch dense(uint32_t object, double low, double high) {
  return (pm_touch){object, low, high, .bytes = high - low};
}

static void touch(pm_recency *recency, pm_touch one) {
  pm_add_epoch(recency, &(pm_touches){&one, 1, 1});
}

static pm_reuse reuse_of(pm_recency *recency, pm_touch one, const pm_vantage *vantage) {
  pm_reuse reuse;
  pm_find_reuses(recency, &(pm_touches){&one, 1, 1}, vantage, &reuse);
  return reuse;
}

TEST(arrays_in_turn_come_back_after_all_of_them) {
  pm_recency recency = {.arena = &arena};
  for (int step = 0; step < 30; step++)
    touch(&recency, dense(1 + step % 3, 0, 8e6));
  assert_near(reuse_of(&recency, dense(1, 0, 8e6), &alone).bytes, 24e6, 0);
  assert_near(reuse_of(&recency, dense(3, 0, 8e6), &alone).bytes, 8e6, 0);
  assert_near(pm_bytes_since(&recency, 1), 24e6, 0);
  pm_vantage team = {.threads = 4, .shared_since = UINT32_MAX};
  assert_near(reuse_of(&recency, dense(1, 0, 8e6), &team).bytes, 6e6, 0);
  pm_forget_object(&recency, 2);
  assert_near(reuse_of(&recency, dense(1, 0, 8e6), &alone).bytes, 16e6, 0);
}

TEST(a_boundary_does_not_make_its_array_recent) {
  pm_recency recency = {.arena = &arena};
  touch(&recency, dense(1, 0, 1e6));
  touch(&recency, dense(2, 0, 1e8));
  touch(&recency, (pm_touch){1, 0, 1e6, .bytes = 1e4});
  pm_reuse reuse = reuse_of(&recency, dense(1, 0, 1e6), &alone);
  assert_near(reuse.far_share, 0.99, 1e-6);
  assert_near(reuse.far_bytes, 1.01e8, 0.001);
  assert_near(pm_bytes_since(&recency, 1), 1.01e8, 1e-6);
}

TEST(a_moving_window_is_new_by_its_step) {
  pm_recency recency = {.arena = &arena};
  touch(&recency, dense(1, 0, 1e8));
  pm_sweep sweep = {pm_next_epoch(&recency), 1e8, NULL};
  touch(&recency, dense(1, 0, 3e3));
  pm_reuse reuse =
      reuse_of(&recency, dense(1, 1e3, 4e3), &(pm_vantage){.sweeps = &sweep, .threads = 1});
  assert_near(reuse.bytes, 3e3, 0);
  assert_near(reuse.far_share, 1 / 3.0, 1e-6);
  assert_near(reuse.far_bytes, 1e8, 0.001);
}

/* Returns the place of LINE in the STACK of COUNT lines, and moves it to the top. */
static int use_line(int *stack, int count, int line) {
  int depth = 0;
  while (depth < count - 1 && stack[depth] != line)
    depth++;
  memmove(stack + 1, stack, (size_t)depth * sizeof *stack);
  *stack = line;
  return depth + 1;
}

TEST(random_sweeps_of_whole_arrays_match_an_lru_stack) {
  enum { OBJECTS = 9, LINES = OBJECTS * (OBJECTS + 1) * 10 / 2 };
  int stack[LINES] = {0};
  pm_recency recency = {.arena = &arena};
  uint64_t seed = 1;
  for (int step = 0; step < 500; step++) {
    int object = 1 + (step < OBJECTS ? step : (int)(pm_random(&seed) % OBJECTS));
    int lines = 10 * object;
    double depths = 0;
    for (int line = 0; line < lines; line++)
      depths += use_line(stack, LINES, 1000 * object + line);
    pm_touch whole = dense((uint32_t)object, 0, lines);
    if (step >= OBJECTS)
      assert_near(reuse_of(&recency, whole, &alone).bytes, depths / lines, 1e-6);
    touch(&recency, whole);
  }
}

TEST(many_pieces_lose_no_bytes) {
  pm_recency recency = {.arena = &arena};
  for (int row = 0; row < 1000; row++)
    touch(&recency, dense(1, row * 800, (row + 1) * 800));
  assert_near(pm_bytes_since(&recency, 1), 8e5, 0);
  assert_near(reuse_of(&recency, dense(1, 999 * 800, 8e5), &alone).bytes, 800, 0);
  assert_true(reuse_of(&recency, dense(1, 0, 800), &alone).bytes >= 4e5);
}

RUN(T(arrays_in_turn_come_back_after_all_of_them), T(a_boundary_does_not_make_its_array_recent),
    T(a_moving_window_is_new_by_its_step), T(random_sweeps_of_whole_arrays_match_an_lru_stack),
    T(many_pieces_lose_no_bytes))
