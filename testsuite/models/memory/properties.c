/* The analytic traffic against the simulator, on random nests from fixed seeds.  With VERBOSE in
   the environment, the nests on which they differ are printed. */
#include "../affine.h"

#include <stdio.h>
#include <stdlib.h>

enum { NESTS = 150, MOST_ITERATIONS = 40000, MOST_ARRAYS = 4 };

static uint64_t seed;

static int64_t between(int64_t low, int64_t high) {
  seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return low + (int64_t)((seed >> 33) % (uint64_t)(high - low + 1));
}

/* Adds an array that is indexed by some of the counters, in any order, with a few neighbours. */
static void add_array(affine_nest *nest, int array, int depth, bool powers_of_two) {
  int order[DEPTH] = {0, 1, 2, 3};
  if (between(0, 2) == 0) {
    int other = (int)between(0, depth - 1);
    order[other] = depth - 1;
    order[depth - 1] = other;
  }
  int unused = depth > 1 ? (int)between(0, 2 * depth) : -1;
  reference centre = {.array = array, .write = between(0, 2) == 0};
  int64_t pitch = between(0, 5) ? 1 : between(2, 12);
  for (int i = depth; i-- > 0;) {
    if (order[i] == unused)
      continue;
    centre.strides[order[i]] = pitch;
    centre.offset += 2 * pitch;
    pitch *= nest->trips[order[i]] + 4;
    pitch = powers_of_two ? (int64_t)exp2(ceil(log2((double)pitch))) : pitch;
  }
  refer(nest, centre);
  for (int64_t count = between(0, 1) * between(1, 4); count > 0; count--) {
    reference neighbour = centre;
    neighbour.write = false;
    neighbour.offset += between(-2, 2) * centre.strides[between(0, depth - 1)];
    refer(nest, neighbour);
  }
}

static affine_nest random_nest(bool powers_of_two) {
  affine_nest nest = {.inputs = {.placement = between(0, 1), .start = between(0, 4) == 0}};
  int depth = (int)between(powers_of_two ? 2 : 1, 3);
  double left = (double)between(MOST_ITERATIONS / 10, MOST_ITERATIONS);
  for (int d = 0; d < depth; d++) {
    double even = pow(left, 1.0 / (depth - d));
    nest.trips[d] = (int64_t)(d + 1 < depth ? even * exp2((double)between(-15, 15) / 10) : left);
    left /= (double)nest.trips[d];
  }
  for (int array = (int)between(1, MOST_ARRAYS); array-- > 0;)
    add_array(&nest, array, depth, powers_of_two);
  nest.lanes = 1U << between(0, 2);
  nest.jam = between(0, 7) ? 0 : 2;
  return nest;
}

static void print_nest(const affine_nest *nest, both result) {
  printf("trips %ld %ld %ld, lanes %u, jam %u, placement %u, start %u\n", nest->trips[0],
         nest->trips[1], nest->trips[2], nest->lanes, nest->jam, nest->inputs.placement,
         nest->inputs.start);
  PM_EACH(r, nest->references)
    printf("  %s a%d[%ld i + %ld j + %ld k + %ld]\n", r->write ? "write" : "read", r->array,
           r->strides[0], r->strides[1], r->strides[2], r->offset);
  for (int level = 0; level < 2; level++)
    printf("  L%d: loads %.2f for %.2f, stores %.2f for %.2f\n", level + 1,
           result.analytic.load[level], result.simulated.load[level], result.analytic.store[level],
           result.simulated.store[level]);
}

/* Within a tenth, or a quarter of a byte an iteration. */
static bool close_p(double ours, double theirs) {
  return fabs(ours - theirs) <= fmax(0.1 * theirs, 0.25);
}

static void check_consistent(const pm_traffic *traffic) {
  for (int level = 0; level < 2; level++) {
    assert_true(traffic->store[level] >= 0 && traffic->store[level] <= traffic->load[level] + 1e-9);
    assert_true(traffic->conflicts[level] >= 0 && traffic->scattered[level] >= 0);
    assert_true(traffic->conflicts[level] + traffic->scattered[level] <=
                traffic->load[level] + 1e-9);
    assert_true((traffic->streams[level] > 0.999) == (traffic->load[level] > 0));
  }
}

/* Returns the share of the links on which loads and stores agree. */
static double agreement(uint64_t first_seed, bool powers_of_two) {
  pm_machine machine = caches(16 * KIB, 128 * KIB, 8);
  int agreed = 0;
  seed = first_seed;
  for (int i = 0; i < NESTS; i++) {
    affine_nest nest = random_nest(powers_of_two);
    both result = traffic(&nest, &machine);
    assert_true(result.ran);
    check_consistent(&result.analytic);
    int links = 0;
    for (int level = 0; level < 2; level++)
      links += close_p(result.analytic.load[level], result.simulated.load[level]) &&
               close_p(result.analytic.store[level], result.simulated.store[level]);
    if (links < 2 && getenv("VERBOSE"))
      print_nest(&nest, result);
    agreed += links;
  }
  print_message("agreed on %d of %d links\n", agreed, 2 * NESTS);
  return agreed / (2.0 * NESTS);
}

TEST(agrees_with_the_simulator) {
  assert_true(agreement(1, false) >= 0.9);
}

TEST(agrees_at_powers_of_two) {
  assert_true(agreement(2, true) >= 0.9);
}

/* LRU is a stack algorithm: with the same sets, more ways never miss more. */
TEST(more_ways_never_miss_more) {
  pm_machine narrow = caches(8 * KIB, 64 * KIB, 4);
  pm_machine wide = caches(16 * KIB, 128 * KIB, 8);
  seed = 3;
  for (int i = 0; i < NESTS / 5; i++) {
    affine_nest nest = random_nest(i % 2);
    both few = traffic(&nest, &narrow);
    both many = traffic(&nest, &wide);
    assert_true(many.simulated.load[0] <= few.simulated.load[0]);
    assert_true(many.analytic.load[0] <= few.analytic.load[0] * 1.01);
  }
}

TEST(a_fully_associative_cache_has_no_conflicts) {
  pm_machine machine = caches(4 * KIB, 16 * KIB, 64);
  machine.caches[1].ways = 256;
  seed = 4;
  for (int i = 0; i < NESTS; i++) {
    affine_nest nest = random_nest(true);
    pm_traffic result = analytic(&nest, &machine);
    assert_near(result.conflicts[0] + result.conflicts[1], 0, 0);
  }
}

RUN(T(agrees_with_the_simulator), T(agrees_at_powers_of_two), T(more_ways_never_miss_more),
    T(a_fully_associative_cache_has_no_conflicts))
