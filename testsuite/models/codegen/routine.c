/* Taking a loop out of a nest whose facts pass the reader's check, but that no compiler wrote. */
#include "../stencil.h"
#include "../test.h"

#include "codegen/routine/routine.h"

static bool valid_p(pm_nest *nest) {
  return pm_function_check(&(pm_function){.nests = {nest, 1, 1}}, &(pm_error){{0}});
}

TEST(a_flag_of_divisions_means_nothing_on_other_nodes) {
  pm_nest *nest = stencil_facts(&arena).nests.at;
  uint32_t wanted =
      pm_take_routine(&arena, &(pm_study){.arena = &arena, .nest = nest}, 1, &(pm_map){0})
          ->nest.nodes.count;
  PM_EACH(node, nest->nodes)
    node->flags |= PM_NODE_EXACT;
  const pm_routine *routine =
      pm_take_routine(&arena, &(pm_study){.arena = &arena, .nest = nest}, 1, &(pm_map){0});
  assert_null(routine->problem);
  assert_int_equal(routine->nest.nodes.count, wanted);
}

TEST(any_operation_in_any_place_gives_a_valid_nest_or_a_problem) {
  pm_nest *nest = stencil_facts(&arena).nests.at;
  nest->loops.at[1].versions.count = 0;
  int taken_out = 0;
  PM_EACH(node, nest->nodes) {
    const pm_node saved = *node;
    for (node->op = 0, node->flags = UINT32_MAX; node->op < PM_OP_COUNT; node->op++)
      for (uint32_t loop = 0; loop < nest->loops.count && valid_p(nest); loop++) {
        pm_arena scratch = {0};
        pm_routine *routine = pm_take_routine(
            &scratch, &(pm_study){.arena = &scratch, .nest = nest}, loop, &(pm_map){0});
        assert_true(routine->problem || valid_p(&routine->nest));
        taken_out += !routine->problem;
        pm_arena_release(&scratch);
      }
    *node = saved;
  }
  assert_true(taken_out > 0);
}

RUN(T(a_flag_of_divisions_means_nothing_on_other_nodes),
    T(any_operation_in_any_place_gives_a_valid_nest_or_a_problem))
