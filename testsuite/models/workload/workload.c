/* Workloads of the five-point stencil, which keeps its rows in 32 KiB up to n = 1024. */
#include "../stencil.h"
#include "../test.h"

#include "cpu/nest.h"

static pm_workload rows_of(const pm_analysis *analysis, double n) {
  pm_inputs inputs = {.traffic = PM_TRAFFIC_LC};
  *PM_PUSH(&arena, inputs.sizes) = (pm_size_input){.symbol = "m", .value = 1e5};
  *PM_PUSH(&arena, inputs.sizes) = (pm_size_input){.symbol = "n", .value = n};
  return pm_workload_of(&arena, analysis, shipped("sandybridge"), &inputs);
}

static double loaded_bytes(const pm_function *facts, const char *machine, pm_workload workload) {
  return pm_time_nest(&arena, facts, shipped(machine), &workload, false)
      .loops[1]
      .timing.traffic.load[0];
}

TEST(one_analysis_serves_all_sizes_and_machines) {
  pm_function facts = stencil_facts(&arena);
  const pm_analysis *analysis = pm_analyse(&arena, facts.nests.at);
  pm_workload fitting = rows_of(analysis, 1024);
  pm_workload longer = rows_of(analysis, 1025);
  assert_near(loaded_bytes(&facts, "sandybridge", longer), 32, 0);
  assert_near(loaded_bytes(&facts, "sandybridge", fitting), 16, 0);
  assert_near(loaded_bytes(&facts, "icelake-server", longer), 16, 0); /* it has 48 KiB */
}

TEST(a_what_if_leaves_its_base_as_it_was) {
  pm_function facts = stencil_facts(&arena);
  const pm_analysis *analysis = pm_analyse(&arena, facts.nests.at);
  pm_workload large = pm_workload_of(&arena, analysis, shipped("sandybridge"),
                                     &(pm_inputs){.traffic = PM_TRAFFIC_LC});
  pm_sizes sizes = pm_copy_sizes(&arena, &large.sizes);
  pm_set_scale(&arena, &sizes, 1, 500);
  assert_near(loaded_bytes(&facts, "sandybridge", pm_resized(&arena, &large, sizes, 0, NULL)), 16,
              0);
  assert_near(loaded_bytes(&facts, "sandybridge", large), 32, 0);
  assert_near(loaded_bytes(&facts, "sandybridge", pm_resized(&arena, &large, large.sizes, 0, NULL)),
              32, 0);
}

RUN(T(one_analysis_serves_all_sizes_and_machines), T(a_what_if_leaves_its_base_as_it_was))
