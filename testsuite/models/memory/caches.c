/* The analytic traffic and the simulator, each against figures from theory. */
#include "../affine.h"

#include "memory/sets.h"

#define assert_both(result, field, wanted, tolerance)                                              \
  do {                                                                                             \
    assert_true((result).ran);                                                                     \
    assert_near((result).analytic.field, wanted, tolerance);                                       \
    assert_near((result).simulated.field, wanted, tolerance);                                      \
  } while (0)

static const pm_inputs staggered = {.placement = PM_PLACEMENT_STAGGERED};

/* Reads COUNT arrays side by side, and writes the first. */
static affine_nest streams(int count, int64_t length, pm_inputs inputs) {
  affine_nest nest = {.trips = {length}, .inputs = inputs};
  for (int k = 0; k < count; k++)
    refer(&nest, (reference){.array = k, .strides = {1}, .write = k == 0});
  return nest;
}

/* Reads the first 64 columns of ROWS rows, one column after another. */
static affine_nest columns(int64_t rows, int64_t pitch) {
  affine_nest nest = {.trips = {64, rows}, .inputs = staggered};
  refer(&nest, (reference){.strides = {1, pitch}});
  return nest;
}

TEST(data_comes_from_the_level_that_holds_it) {
  pm_machine machine = caches(32 * KIB, 256 * KIB, 8);
  affine_nest nest = streams(2, 8192, staggered);
  both warm = traffic(&nest, &machine);
  assert_both(warm, load[0], 16, 0);
  assert_both(warm, store[0], 8, 0);
  assert_both(warm, load[1], 0, 0);
  assert_both(warm, store[1], 0, 0);
  nest.inputs.start = PM_START_COLD;
  both cold = traffic(&nest, &machine);
  assert_both(cold, load[1], 16, 0);
  assert_both(cold, store[1], 8, 0);
}

/* Of 544 lines in 64 sets of 8 ways, 32 sets get 9 and lose them all. */
TEST(lru_loses_a_sweep_set_by_set) {
  pm_machine machine = caches(32 * KIB, 256 * KIB, 8);
  affine_nest nest = streams(1, 544 * 8, staggered);
  both result = traffic(&nest, &machine);
  assert_near(result.simulated.load[0], 8.0 * 32 * 9 / 544, 1e-6);
  assert_near(result.analytic.load[0], 8.0 * 32 * 9 / 544, 0.03);
  assert_near(result.analytic.conflicts[0], 0, 0);
}

TEST(a_measured_edge_is_log_linear_and_shared) {
  pm_machine machine = caches(32 * KIB, 1024 * KIB, 8);
  machine.caches[1].usable_bytes = 512 * KIB;
  machine.caches[1].exceeded_bytes = 2048 * KIB;
  machine.caches[1].shared_by = 4;
  machine.tlb.page_bytes = 4096;
  affine_nest nest = streams(1, 128 * KIB, staggered);
  assert_near(analytic(&nest, &machine).load[1], 4, 1e-6);
  nest.inputs.cores = 4;
  assert_near(analytic(&nest, &machine).load[1], 4, 1e-6);
  nest.inputs.traffic = PM_TRAFFIC_LC;
  assert_near(analytic(&nest, &machine).load[1], 0, 0);
  nest = streams(1, 64 * KIB, staggered);
  assert_near(analytic(&nest, &machine).load[1], 0, 0);
  nest = streams(1, 256 * KIB, staggered);
  assert_near(analytic(&nest, &machine).load[1], 8, 0);
}

/* Two rows of 8192 doubles are half-way across the edge, so half of the second row's reads hit. */
TEST(layer_conditions_have_the_same_edge) {
  pm_machine machine = caches(32 * KIB, 128 * KIB, 8);
  machine.caches[1].usable_bytes = 64 * KIB;
  machine.caches[1].exceeded_bytes = 256 * KIB;
  affine_nest nest = {.trips = {1000, 8192}};
  refer(&nest, (reference){.strides = {8192, 1}});
  refer(&nest, (reference){.strides = {8192, 1}, .offset = 8192});
  assert_near(analytic(&nest, &machine).load[1], 12, 0.01);
}

TEST(a_column_at_a_power_of_two_has_one_set) {
  pm_machine machine = caches(32 * KIB, 4096 * KIB, 8);
  affine_nest nest = columns(100, 512);
  both crowded = traffic(&nest, &machine);
  assert_both(crowded, load[0], 64, 0);
  assert_near(crowded.analytic.conflicts[0], 56, 0);
  assert_near(crowded.analytic.scattered[0], 8, 0);
  nest = columns(128, 520);
  both padded = traffic(&nest, &machine);
  assert_both(padded, load[0], 8, 0);
  assert_near(padded.analytic.conflicts[0], 0, 0);
  nest = columns(8, 512);
  both short_enough = traffic(&nest, &machine);
  assert_both(short_enough, load[0], 0, 0);
}

/* With 16 colours, a line stays if at most 7 of the other 127 have its own: 45.7% of them do. */
TEST(pages_have_random_colours) {
  pm_machine machine = caches(32 * KIB, 512 * KIB, 8);
  affine_nest nest = columns(128, 8192);
  both by_virtual_address = traffic(&nest, &machine);
  assert_both(by_virtual_address, load[1], 64, 0);
  machine.tlb.page_bytes = 4096;
  assert_near(analytic(&nest, &machine).load[1], 64 * (1 - 0.457), 0.01);
  double sum = 0;
  for (int64_t pages = 16; pages < 56; pages++) {
    nest = columns(128, 512 * pages);
    sum += traffic(&nest, &machine).simulated.load[1];
  }
  assert_near(sum / 40, 64 * (1 - 0.457), 0.1);
}

TEST(one_stream_too_many_at_one_page_offset) {
  pm_machine machine = caches(32 * KIB, 512 * KIB, 8);
  affine_nest nest = streams(8, 20000, (pm_inputs){0});
  both eight = traffic(&nest, &machine);
  assert_both(eight, load[0], 64, 0.001);
  nest = streams(9, 20000, (pm_inputs){0});
  both nine = traffic(&nest, &machine);
  assert_both(nine, load[0], 9 * 64, 0.001);
  assert_near(nine.analytic.conflicts[0], 9 * 56, 0.001);
  assert_near(nine.analytic.streams[0], 9, 0);
  nest.lanes = 2;
  both pairs = traffic(&nest, &machine);
  assert_both(pairs, load[0], 9 * 32, 0.001);
  /* From 16 bytes into a line, every other vector of 32 bytes touches two. */
  nest.lanes = 4;
  both fours = traffic(&nest, &machine);
  assert_both(fours, load[0], 9 * 24, 0.001);
  nest = streams(9, 20000, staggered);
  both apart = traffic(&nest, &machine);
  assert_both(apart, load[0], 72, 0.001);
}

TEST(small_and_declared_arrays_follow_each_other) {
  pm_machine machine = caches(32 * KIB, 512 * KIB, 8);
  affine_nest nest = streams(12, 3000, (pm_inputs){0});
  assert_near(analytic(&nest, &machine).conflicts[0], 0, 0);
  nest = streams(12, 20000, (pm_inputs){0});
  nest.declared_bytes = 8 * 20000;
  assert_near(analytic(&nest, &machine).conflicts[0], 0, 0);
  nest.declared_bytes = 8 * 32768;
  assert_near(analytic(&nest, &machine).load[0], 12 * 64, 0);
}

/* The assumed n takes many values here, 3200 and 6400 among them. */
TEST(guesses_cause_no_conflicts) {
  pm_machine machine = caches(32 * KIB, 512 * KIB, 8);
  affine_nest nest = {.trips = {-1, 100}, .pitched = true};
  refer(&nest, (reference){.strides = {1, 16}});
  for (int n = 100; n < 7000; n += 100) {
    both result = traffic_with(&nest, &machine, true, 800.0 * n);
    assert_false(result.ran);
    assert_near(result.analytic.conflicts[0] + result.analytic.conflicts[1], 0, 0);
  }
  *PM_PUSH(&arena, nest.inputs.sizes) = (pm_size_input){.symbol = "n", .value = 3200};
  assert_near(analytic(&nest, &machine).load[0], 64, 0);
}

/* Rows of 16 doubles touch two lines from a line's start, and three from 16 bytes on. */
TEST(short_rows_are_rounded_to_lines) {
  pm_machine machine = caches(32 * KIB, 128 * KIB, 8);
  affine_nest nest = {.trips = {4000, 16}, .inputs = staggered};
  refer(&nest, (reference){.strides = {1000, 1}});
  both aligned = traffic(&nest, &machine);
  assert_both(aligned, load[1], 8, 0);
  assert_near(aligned.analytic.scattered[1], 4, 0);
  nest.inputs.placement = PM_PLACEMENT_HEAP;
  both shifted = traffic(&nest, &machine);
  assert_both(shifted, load[1], 12, 0);
}

/* 128 KiB fit a victim cache of 96 KiB together with the cache before it, and not without. */
TEST(a_victim_cache_adds_to_the_one_before) {
  pm_machine machine = caches(8 * KIB, 64 * KIB, 8);
  machine.caches[2] = (pm_cache){.size_bytes = 96 * KIB, .ways = 12, .shared_by = 1};
  affine_nest nest = streams(2, 8192, staggered);
  both inclusive = traffic(&nest, &machine);
  assert_both(inclusive, load[2], 16, 0);
  machine.caches[2].victim = true;
  both fits = traffic(&nest, &machine);
  assert_both(fits, load[1], 16, 0);
  assert_both(fits, store[1], 16, 0);
  assert_both(fits, load[2], 0, 0);
  assert_both(fits, store[2], 0, 0);
  nest = streams(2, 32768, staggered);
  both bypassed = traffic(&nest, &machine);
  assert_both(bypassed, load[1], 0, 0);
  assert_both(bypassed, load[2], 16, 0);
  assert_both(bypassed, store[2], 8, 0);
}

TEST(cores_divide_the_work_and_the_shared_cache) {
  pm_machine machine = caches(32 * KIB, 64 * KIB, 8);
  machine.caches[1].shared_by = 4;
  affine_nest nest = streams(1, 12288, staggered);
  nest.inputs.cores = 4;
  both quarter = traffic(&nest, &machine);
  assert_both(quarter, load[0], 0, 0);
  machine.caches[0].size_bytes = 8 * KIB;
  both shared = traffic(&nest, &machine);
  assert_both(shared, load[1], 8, 0);
  machine.caches[1].shared_by = 1;
  both private = traffic(&nest, &machine);
  assert_both(private, load[1], 0, 0);
}

/* A matrix times a vector that L1 cannot hold. */
TEST(interchange_and_jam_change_the_order) {
  pm_machine machine = caches(8 * KIB, 64 * KIB, 8);
  affine_nest nest = {.trips = {16, 3000}, .inputs = staggered};
  refer(&nest, (reference){.strides = {3000, 1}});
  refer(&nest, (reference){.array = 1, .strides = {0, 1}});
  both plain = traffic(&nest, &machine);
  assert_both(plain, load[0], 16, 0.001);
  nest.jam = 4;
  both jammed = traffic(&nest, &machine);
  assert_both(jammed, load[0], 8 + 8 / 4.0, 0.001);
  nest.jam = 0;
  nest.interchanged = true;
  both swapped = traffic(&nest, &machine);
  assert_both(swapped, load[0], 8 + 8 / 16.0, 0.001);
}

/* Two jammed rows of a three-row stencil read four rows, of which two are new. */
TEST(jammed_rows_share_their_neighbours) {
  pm_machine machine = caches(8 * KIB, 256 * KIB, 8);
  affine_nest nest = {.trips = {40, 3000}, .jam = 2, .inputs = staggered};
  for (int64_t row = 0; row < 3; row++)
    refer(&nest, (reference){.strides = {3000, 1}, .offset = 3000 * row});
  both result = traffic(&nest, &machine);
  assert_both(result, load[0], 16, 0.001);
  assert_both(result, load[1], 8 * 42 / 40.0, 0.001);
}

TEST(only_written_lines_are_written_back) {
  pm_machine machine = caches(8 * KIB, 64 * KIB, 8);
  affine_nest nest = {.trips = {5000}, .inputs = staggered};
  refer(&nest, (reference){.strides = {32}, .offset = 6, .write = true});
  refer(&nest, (reference){.strides = {32}, .offset = 9});
  both result = traffic(&nest, &machine);
  assert_both(result, load[1], 128, 0);
  assert_both(result, store[1], 64, 0);
}

TEST(nontemporal_stores_pass_the_caches) {
  pm_machine machine = caches(32 * KIB, 256 * KIB, 8);
  affine_nest nest = streams(1, 1000, staggered);
  nest.references.at->nontemporal = true;
  both result = traffic(&nest, &machine);
  assert_both(result, load[0], 0, 0);
  assert_both(result, store[1], 8, 0);
}

/* Each of 1000 streams needs a page of its own in a TLB of 64, and a line in a set of 8. */
TEST(many_references_exceed_any_set) {
  pm_machine machine = caches(128 * KIB, 4096 * KIB, 8);
  affine_nest nest = streams(REFERENCES, 20000, (pm_inputs){0});
  assert_near(analytic(&nest, &machine).load[0], REFERENCES * 64, 0.001);
  machine = caches(64 * 4096, 64 * 4096, 64);
  machine.line_bytes = 4096;
  assert_near(analytic(&nest, &machine).load[0], REFERENCES * 4096, 0.001);
}

TEST(class_loads_equal_a_count_of_the_lines) {
  pm_sets sets = {.period_bytes = 4096, .line_bytes = 64};
  for (int pitch = 200; pitch < 20000; pitch += 1352)
    for (int line = 0; line < 64; line += 7) {
      pm_axis axes[] = {{pitch, 41}, {-100.0 * pitch - 8, 3}};
      pm_runs runs = pm_runs_of(axes, 2, 100, 1e7, 64);
      int count = 0;
      for (int run = 0; run < 3 * 41; run++) {
        int start = 10000000 + run % 41 * pitch - run / 41 * (100 * pitch + 8);
        for (int touched = start / 64; touched <= (start + 99) / 64; touched++)
          count += touched % 64 == line;
      }
      assert_near(pm_class_load(&sets, &runs, 0, line * 64 + 8), count, 0);
    }
}

RUN(T(data_comes_from_the_level_that_holds_it), T(lru_loses_a_sweep_set_by_set),
    T(a_measured_edge_is_log_linear_and_shared), T(layer_conditions_have_the_same_edge),
    T(a_column_at_a_power_of_two_has_one_set), T(pages_have_random_colours),
    T(one_stream_too_many_at_one_page_offset), T(small_and_declared_arrays_follow_each_other),
    T(guesses_cause_no_conflicts), T(short_rows_are_rounded_to_lines),
    T(a_victim_cache_adds_to_the_one_before), T(cores_divide_the_work_and_the_shared_cache),
    T(interchange_and_jam_change_the_order), T(jammed_rows_share_their_neighbours),
    T(only_written_lines_are_written_back), T(nontemporal_stores_pass_the_caches),
    T(many_references_exceed_any_set), T(class_loads_equal_a_count_of_the_lines))
