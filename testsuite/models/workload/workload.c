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

static pm_ref node_named(const pm_nest *nest, const char *name) {
  pm_ref ref = 1;
  while (!pm_equal(nest->nodes.at[ref].name, name))
    ref++;
  return ref;
}

/* Returns the node from outside NEST that is the symbol NAME plus a constant. */
static pm_ref offset_from(const pm_nest *nest, const char *name) {
  pm_ref ref = 1;
  while (nest->nodes.at[ref].op != PM_OP_ADD || nest->nodes.at[ref].a != node_named(nest, name))
    ref++;
  return ref;
}

static void tell(pm_derived *derived, pm_ref node, uint32_t object, double value) {
  *PM_PUSH(&arena, derived->values) = (pm_derived_value){node, object, .value = value};
}

static pm_workload derive(const pm_function *facts, pm_derived *derived, pm_inputs inputs) {
  inputs.derived = &(pm_derived_nests){derived, 1, 1};
  return pm_workload_of(&arena, pm_analyse(&arena, facts->nests.at), shipped("sandybridge"),
                        &inputs);
}

static pm_size size_of(const pm_workload *workload, const char *name) {
  uint32_t atom = 1;
  while (!pm_equal(workload->analysis->algebra.atoms.at[atom].name, name))
    atom++;
  return (pm_size){name, workload->sizes.binding.symbols[atom],
                   workload->sizes.symbols[atom].origin};
}

TEST(symbols_follow_from_what_is_computed_of_them_and_from_trips) {
  pm_function facts = stencil_facts(&arena);
  pm_derived derived = pm_start_derived(&arena, facts.nests.at);
  tell(&derived, offset_from(facts.nests.at, "n"), 0, 399); /* n - 1 */
  derived.loops[0].trips = 48;                              /* m - 2 */
  pm_workload workload = derive(&facts, &derived, (pm_inputs){0});
  assert_near(size_of(&workload, "n").value, 400, 0);
  assert_near(size_of(&workload, "m").value, 50, 0);
  assert_int_equal(size_of(&workload, "n").origin, PM_DERIVED);
  assert_int_equal(size_of(&workload, "m").origin, PM_DERIVED);
}

TEST(what_the_user_gives_overrides_what_is_derived) {
  pm_function facts = stencil_facts(&arena);
  pm_derived derived = pm_start_derived(&arena, facts.nests.at);
  tell(&derived, node_named(facts.nests.at, "n"), 0, 400);
  derived.loops[1].trips = 398;
  pm_inputs inputs = {0};
  *PM_PUSH(&arena, inputs.sizes) = (pm_size_input){.symbol = "n", .value = 100};
  pm_workload workload = derive(&facts, &derived, inputs);
  assert_int_equal(size_of(&workload, "n").origin, PM_FROM_ARGUMENT);
  assert_near(pm_shape_of(&workload.shapes, 1)->own_trips, 98, 0);
}

/* In place, the stencil loads 8 bytes an iteration; into another array, or another part of the
   same, 16. */
TEST(pointers_into_one_object_are_one_array) {
  static const struct {
    uint32_t object;
    double offset, bytes;
  } cases[] = {{1, 0, 8}, {2, 0, 16}, {1, 8 * 500 * 1e5 + 320, 16}};
  pm_function facts = stencil_facts(&arena);
  for (size_t i = 0; i < PM_COUNT_OF(cases); i++) {
    pm_derived derived = pm_start_derived(&arena, facts.nests.at);
    tell(&derived, node_named(facts.nests.at, "n"), 0, 500);
    tell(&derived, node_named(facts.nests.at, "m"), 0, 1e5);
    tell(&derived, node_named(facts.nests.at, "a"), 1, 0);
    tell(&derived, node_named(facts.nests.at, "b"), cases[i].object, cases[i].offset);
    pm_workload workload = derive(&facts, &derived, (pm_inputs){.traffic = PM_TRAFFIC_LC});
    assert_near(loaded_bytes(&facts, "sandybridge", workload), cases[i].bytes, 0.01);
  }
}

/* Two arrays of 2 MB fit the last cache.  Each loads 8 bytes an iteration from memory if more than
   that cache holds has passed since its last use. */
TEST(the_caches_hold_what_was_used_lately) {
  pm_function facts = stencil_facts(&arena);
  for (int quarters = 0; quarters <= 4; quarters++) {
    pm_derived derived = pm_start_derived(&arena, facts.nests.at);
    tell(&derived, node_named(facts.nests.at, "n"), 0, 500);
    tell(&derived, node_named(facts.nests.at, "m"), 0, 500);
    tell(&derived, node_named(facts.nests.at, "a"), 1, 0);
    *PM_PUSH(&arena, derived.loops[0].reuses) = (pm_reuse){0, 4e6, 0, 0};
    *PM_PUSH(&arena, derived.loops[0].reuses) = (pm_reuse){1, 4e6, quarters / 4.0, 1e9};
    pm_workload workload = derive(&facts, &derived, (pm_inputs){0});
    pm_timed_nest timed = pm_time_nest(&arena, &facts, shipped("sandybridge"), &workload, false);
    assert_near(timed.loops[1].timing.traffic.load[2], 2 * quarters, 0.02);
  }
}

RUN(T(one_analysis_serves_all_sizes_and_machines), T(a_what_if_leaves_its_base_as_it_was),
    T(symbols_follow_from_what_is_computed_of_them_and_from_trips),
    T(what_the_user_gives_overrides_what_is_derived), T(pointers_into_one_object_are_one_array),
    T(the_caches_hold_what_was_used_lately))
