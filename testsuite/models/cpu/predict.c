/* The whole chain of models on a five-point stencil. */
#include "../stencil.h"
#include "../test.h"

#include "cpu/predict.h"

static pm_prediction predict(const char *machine, double m, double n, pm_inputs inputs) {
  pm_function facts = stencil_facts(&arena);
  if (n > 0) {
    *PM_PUSH(&arena, inputs.sizes) = (pm_size_input){.symbol = "m", .value = m};
    *PM_PUSH(&arena, inputs.sizes) = (pm_size_input){.symbol = "n", .value = n};
  }
  pm_studies *studies = pm_start_studies(&arena, &facts, &inputs);
  pm_predictions all = pm_predict(&arena, studies, shipped(machine), &inputs, NULL);
  assert_int_equal(all.count, 2);
  assert_true(pm_prediction_valid_p(&all.at[1]));
  return all.at[1];
}

static const pm_inputs textbook = {.traffic = PM_TRAFFIC_LC};

/* 32 n - 16 <= 32768 */
TEST(layer_condition_is_sharp) {
  assert_near(predict("sandybridge", 1e5, 1024, textbook).links.at[0].load_bytes, 16, 0);
  assert_near(predict("sandybridge", 1e5, 1025, textbook).links.at[0].load_bytes, 32, 0);
}

TEST(thresholds_are_symbolic) {
  pm_prediction loop = predict("sandybridge", 6000, 6000, textbook);
  int found = 0;
  PM_EACH(threshold, loop.thresholds)
    if (pm_equal(threshold->footprint, "32*n - 16")) {
      assert_near(threshold->holds_up_to.at[0], 1024, 0);
      assert_near(threshold->holds_up_to.at[2], 655360, 0);
      found++;
    }
  assert_int_equal(found, 1);
}

TEST(write_backs_go_wherever_loads_do) {
  for (int n = 20; n < 4000; n += n / 8) {
    pm_prediction loop = predict("sandybridge", n, n, (pm_inputs){0});
    PM_EACH(link, loop.links) {
      assert_true((link->load_bytes > 0) == (link->store_bytes > 0));
      /* At a cache's edge only some lines are lost, of both arrays alike. */
      assert_true(link->store_bytes >= fmin(8, link->load_bytes / 2.2) && link->store_bytes < 9);
    }
  }
}

/* Rows of 10 hold 8 iterations: both arrays are fetched whole, 20 B an iteration. */
TEST(refined_model_counts_halos) {
  assert_near(predict("sandybridge", 1e7, 10, (pm_inputs){0}).links.at[2].load_bytes, 20, 0.001);
}

/* Four rows of 200,000 doubles fit 20 MiB, but not an eighth of it. */
TEST(cores_share_the_last_cache) {
  pm_inputs eight = {.traffic = PM_TRAFFIC_LC, .cores = 8};
  assert_near(predict("sandybridge", 1000, 2e5, textbook).links.at[2].load_bytes, 16, 0);
  assert_near(predict("sandybridge", 1000, 2e5, eight).links.at[2].load_bytes, 32, 0);
}

TEST(unknown_sizes_are_large_and_said_to_be) {
  pm_prediction loop = predict("haswell", 0, 0, (pm_inputs){0});
  assert_true(loop.warns && isnan(loop.trip_count));
  assert_near(loop.memory_above, sqrt(17.5 * 0x1p20 / 16), 0.05);
  assert_contains(pm_warning_text(&arena, &loop, "haswell"), "once m, n > 1100");
  assert_contains(pm_warning_text(&arena, &loop, "haswell"), "assuming large data");
}

TEST(empty_loops_have_finite_figures) {
  pm_prediction loop = predict("znver3", 1, 2, (pm_inputs){0});
  assert_near(loop.trip_count, 0, 0);
  assert_near(loop.nest_seconds, 0, 0);
}

RUN(T(layer_condition_is_sharp), T(thresholds_are_symbolic), T(write_backs_go_wherever_loads_do),
    T(refined_model_counts_halos), T(cores_share_the_last_cache),
    T(unknown_sizes_are_large_and_said_to_be), T(empty_loops_have_finite_figures))
