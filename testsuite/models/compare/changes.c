/* Changes between two builds, with the examples in the heads of models/compare. */
#include "../test.h"

#include "compare/compare.h"

static const char *as_it_is(pm_arena *unused, const char *name, bool parameters) {
  (void)unused, (void)parameters;
  return name;
}

/* Adds a loop that reads the ARRAYS, which are words. */
static void add_loop(pm_predictions *loops, const char *arrays, double cycles, double seconds) {
  pm_prediction *loop = PM_PUSH(&arena, *loops);
  *loop = (pm_prediction){.place = {.file = "a.c", .function = "f", .line = loops->count},
                          .cycles = cycles,
                          .nest_seconds = seconds};
  *PM_PUSH(&arena, loop->by_level) = cycles;
  pm_strings names = pm_split(&arena, arrays);
  PM_EACH(name, names)
    *PM_PUSH(&arena, loop->accesses) =
        (pm_stream){.array = *name, .element_bytes = 8, .stride_bytes = 8};
}

static pm_changes changes_of(const pm_predictions loops[2]) {
  static const pm_unit unit;
  pm_rows builds[2] = {0};
  for (int side = 0; side < 2; side++) {
    pm_stored_function *stored = PM_NEW(&arena, pm_stored_function, 1);
    *stored =
        (pm_stored_function){.unit = &unit, .record = {.symbol = "f", .predictions = loops[side]}};
    pm_add_rows(&arena, (pm_row){.stored = stored}, &builds[side]);
  }
  return pm_compare_builds(&arena, builds, 5, as_it_is);
}

TEST(a_loop_that_is_unrolled_by_hand_is_judged_by_its_whole_time) {
  pm_predictions loops[2] = {0};
  add_loop(&loops[0], "a", 2, 2);
  add_loop(&loops[1], "a", 4.4, 2.2);
  pm_changes changes = changes_of(loops);
  assert_int_equal(changes.count, 1);
  assert_near(changes.at->percent, 10, 1e-6);
  assert_true(changes.at->fails);
}

TEST(a_fused_loop_is_compared_with_both_of_its_parts) {
  pm_predictions loops[2] = {0};
  add_loop(&loops[0], "a b", 2, NAN);
  add_loop(&loops[0], "c", 1, NAN);
  add_loop(&loops[1], "a b c", 2.7, NAN);
  pm_changes changes = changes_of(loops);
  assert_int_equal(changes.at->kind, PM_FASTER);
  assert_near(changes.at->percent, -10, 1e-6);
}

RUN(T(a_loop_that_is_unrolled_by_hand_is_judged_by_its_whole_time),
    T(a_fused_loop_is_compared_with_both_of_its_parts))
