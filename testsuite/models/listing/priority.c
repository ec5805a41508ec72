/* The order of loops and of unknowns, with the examples in the heads of models/listing. */
#include "../test.h"

#include "listing/rows.h"

static const char *as_it_is(pm_arena *unused, const char *name, bool parameters) {
  (void)unused, (void)parameters;
  return name;
}

TEST(a_small_loop_with_advice_comes_before_a_large_one_without) {
  pm_prediction loop = {.nest_seconds = NAN};
  pm_advice_list advice = {&(pm_advice){.speedup = 2}, 1, 1};
  pm_row both[] = {{.loop = &loop, .measured.own_share = 0.55},
                   {.loop = &loop, .measured.own_share = 0.2, .advice = &advice}};
  pm_rows ranked = pm_rank_rows(&arena, &(pm_rows){both, 2, 2}, 0, false);
  assert_near(pm_possible_saving(&ranked.at[0]), 0.1, 1e-6);
  assert_near(pm_possible_saving(&ranked.at[1]), 0.05, 1e-6);
}

TEST(each_loop_around_counts_eightfold_and_a_step_a_tenth) {
  pm_size sizes[] = {{"n", 1000, PM_ASSUMED}, {"step", 1, PM_ASSUMED}};
  pm_prediction deep = {.place = {.file = "a.c", .function = "f", .line = 3},
                        .depth = 2,
                        .by_level = {(double[]){2}, 1, 1},
                        .sizes = {sizes, 2, 2}};
  pm_prediction lone = {.place = {.file = "a.c", .function = "f", .line = 9},
                        .by_level = {(double[]){5}, 1, 1},
                        .sizes = {sizes, 1, 1}};
  pm_row both[] = {{.loop = &lone}, {.loop = &deep}};
  pm_unknowns unknowns = pm_find_unknowns(&arena, &(pm_rows){both, 2, 2}, as_it_is);
  assert_int_equal(unknowns.count, 2);
  assert_near(unknowns.at[0].influence, 133, 1e-6);
  assert_string_equal(unknowns.at[0].loops.at[0], "a.c:3 (f)");
  assert_near(unknowns.at[1].influence, 12.8, 1e-6);
}

RUN(T(a_small_loop_with_advice_comes_before_a_large_one_without),
    T(each_loop_around_counts_eightfold_and_a_step_a_tenth))
