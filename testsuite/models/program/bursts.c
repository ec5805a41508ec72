/* Bursts of outcomes and addresses whose statistics follow from how they are drawn. */
#include "../test.h"

#include "ir/probes.h"
#include "program/record/bursts.h"
#include "recorded/observed.h"

enum { MiB = 1 << 20, BASE = 16 * MiB };

static uint32_t draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33);
}

static double miss_rate(bool (*outcome)(uint32_t)) {
  static char ring[PM_BURST_OUTCOMES];
  pm_burst_sums sums = {0};
  for (uint32_t i = 0; i < sizeof ring; i++)
    ring[i] = (char)(1 + outcome(i));
  pm_add_burst(&arena, &sums, PM_PROBE_OUTCOMES, ring, sizeof ring, sizeof ring);
  return sums.misses / sums.events;
}

static bool coin(uint32_t i __attribute__((unused))) {
  return draw() % 2;
}
static bool one_in_five(uint32_t i __attribute__((unused))) {
  return draw() % 5 == 0;
}
static bool periodic(uint32_t i) {
  return i % 7 < 3;
}
static bool sorted(uint32_t i) {
  return i < PM_BURST_OUTCOMES / 2;
}

TEST(a_random_branch_is_missed_on_its_rarer_way) {
  assert_near(miss_rate(coin), 0.5, 0.08);
  assert_near(miss_rate(one_in_five), 0.2, 0.1);
}

TEST(a_pattern_is_learnt) {
  assert_true(miss_rate(periodic) < 0.001);
  assert_true(miss_rate(sorted) < 0.001);
}

static pm_burst_sums sums_of(uint32_t (*offset)(uint32_t)) {
  static uint32_t ring[PM_BURST_ADDRESSES];
  pm_burst_sums sums = {0};
  for (uint32_t i = 0; i < PM_BURST_ADDRESSES; i++)
    ring[i] = BASE + offset(i);
  pm_add_burst(&arena, &sums, PM_PROBE_ADDRESSES, (const char *)ring, sizeof ring,
               PM_BURST_ADDRESSES);
  return sums;
}

static uint32_t banded(uint32_t i) {
  return 8 * (i / 3 + i % 3 * 1000);
}
static uint32_t fourfold(uint32_t i) {
  return 8 * (i / 4);
}
static uint32_t scattered(uint32_t i __attribute__((unused))) {
  return 8 * (draw() % MiB);
}
static uint32_t cyclic(uint32_t i) {
  return 4 * PM_SAMPLED_LINE_BYTES * (i % 512);
}

TEST(streams_do_not_jump) {
  pm_burst_sums bands = sums_of(banded), runs = sums_of(fourfold);
  assert_near(bands.jumps + bands.repeats + runs.jumps, 0, 0);
  assert_near(runs.repeats / runs.events, 0.75, 0.001);
}

/* Under LRU, the reuse distance of a random line is uniform over the array. */
TEST(random_distances_are_uniform) {
  pm_burst_sums sums = sums_of(scattered);
  assert_near(sums.jumps / sums.events, 1, 0.01);
  assert_near(sums.span, 8 * MiB, 0.01);
  assert_near(pm_reuse_quantile(&sums, 0.5), 4 * MiB, 0.15);
  pm_locality locality = pm_random_within(sums.span);
  assert_near(pm_missed_share(&locality, 2 * MiB), 0.75, 0.01);
}

TEST(a_cycle_has_the_distance_of_its_lines) {
  pm_burst_sums sums = sums_of(cyclic);
  assert_near(pm_reuse_quantile(&sums, 0.5), 512 * PM_SAMPLED_LINE_BYTES, 0.15);
}

RUN(T(a_random_branch_is_missed_on_its_rarer_way), T(a_pattern_is_learnt), T(streams_do_not_jump),
    T(random_distances_are_uniform), T(a_cycle_has_the_distance_of_its_lines))
