/* The searches for depth, tile and storage. */
#include "gpu_stencils.h"

#include "gpu/search/buffering.h"
#include "gpu/search/planner.h"

static pm_gpu_ranked choose(pm_gpu_model *model, pm_gpu_constraints constraints) {
  pm_gpu_choice choice = pm_gpu_choose_plan(&arena, model, &constraints);
  assert_null(choice.problem);
  for (uint32_t i = 1; i < choice.ranking.count; i++)
    assert_true(choice.ranking.at[i - 1].score <= choice.ranking.at[i].score);
  return choice.ranking.at[0];
}

static double exhaustive_seconds(pm_gpu_model *model, pm_gpu_plan plan, uint32_t arrays) {
  uint8_t storage[8] = {0};
  double best = INFINITY;
  plan.storage = storage;
  for (uint32_t carry = 0; carry < arrays;) {
    best = pm_min(best, pm_gpu_plan_seconds(model, &plan));
    for (carry = 0; carry < arrays && ++storage[carry] == PM_GPU_STRATEGY_COUNT; carry++)
      storage[carry] = 0;
  }
  return best;
}

TEST(the_greedy_keeps_its_bound_and_nears_the_best) {
  enum { CASES = 24 };
  static const char *const gpus[] = {"v100", "a4000", "h100"};
  uint64_t seed = 1;
  double logarithms = 0;
  for (uint32_t i = 0; i < CASES; i++) {
    uint32_t arrays = 1 + i % 4;
    pm_gpu_model *model = model_on(random_sweep(&seed, arrays, 3), gpus[i % 3]);
    pm_gpu_plan plan = tiled_plan(32, 8, 1, 1, 32);
    pm_gpu_buffering found = pm_gpu_choose_storage(&arena, model, &plan, NULL, INFINITY);
    assert_true(found.evaluations <= 4 * arrays * (arrays + 1) / 2);
    assert_near(pm_gpu_plan_seconds(model, &found.plan), found.seconds, 0);
    logarithms += log(found.seconds / exhaustive_seconds(model, plan, arrays));
  }
  assert_true(exp(logarithms / CASES) <= 1.02);
}

TEST(a_brief_search_of_many_arrays_makes_few_evaluations) {
  uint64_t seed = 2;
  pm_gpu_model *model = model_on(random_sweep(&seed, 40, 3), "a100");
  pm_gpu_choice choice = pm_gpu_choose_plan(&arena, model, &(pm_gpu_constraints){0});
  assert_true(choice.ranking.count > 0 && choice.evaluations < 20);
  pm_gpu_plan plan = tiled_plan(32, 8, 1, 1, 32);
  assert_true(pm_gpu_choose_storage(&arena, model, &plan, NULL, 50).evaluations <= 50);
}

TEST(the_climb_finds_what_a_sweep_of_plans_does) {
  for (uint32_t axes = 1; axes <= 2; axes++) {
    pm_gpu_model *model = model_on(jacobi(axes, axes == 1 ? 1 << 24 : 4096), "v100");
    double best = INFINITY;
    for (uint32_t i = 0; i < 2 * 16 * 4 * 4 * 4; i++) {
      pm_gpu_plan plan = pm_gpu_plain_plan(16 << i % 4, 2 << i / 4 % 4, 1);
      plan.cells[axes - 1] = 1 << i / 16 % 4;
      plan.depth = 1 + i / 64 % 16;
      plan.ghost = i / 1024;
      best = pm_min(best, pm_gpu_plan_seconds(model, &plan));
    }
    pm_gpu_ranked found = choose(model, (pm_gpu_constraints){.thorough = true});
    assert_true(found.plan.depth > 1 && found.seconds <= 1.02 * best);
    assert_true(choose(model, (pm_gpu_constraints){0}).seconds <= 1.25 * best);
  }
}

TEST(what_the_request_fixes_stays) {
  pm_gpu_model *model = model_on(jacobi(2, 4096), "a100");
  pm_gpu_constraints constraints = {.given = tiled_plan(48, 4, 1, 3, 1), .thorough = true};
  constraints.given.depth = 3;
  constraints.given.storage = (const uint8_t[]){PM_GPU_SHARED, 0};
  for (unsigned fixed = 0; fixed < 32; fixed++) {
    constraints.fixes_block = fixed & 1;
    constraints.fixes_cells = fixed & 2;
    constraints.fixes_depth = fixed & 4;
    constraints.fixes_ghost = fixed & 8;
    constraints.fixes_storage = fixed & 16 ? (const bool[]){true, false} : NULL;
    pm_gpu_choice choice = pm_gpu_choose_plan(&arena, model, &constraints);
    assert_true(choice.ranking.count > 0);
    PM_EACH(ranked, choice.ranking) {
      const pm_gpu_plan *plan = &ranked->plan;
      assert_true(!constraints.fixes_block || (plan->block[0] == 48 && plan->block[1] == 4));
      assert_true(!constraints.fixes_cells || (plan->cells[0] == 1 && plan->cells[1] == 3));
      assert_true(!constraints.fixes_depth || plan->depth == 3);
      assert_true(!constraints.fixes_ghost || plan->ghost == PM_GPU_SHRINKING);
      assert_true(!constraints.fixes_storage || pm_gpu_storage(plan, 0) == PM_GPU_SHARED);
    }
  }
}

TEST(a_given_depth_gets_a_tile_that_holds_it) {
  for (uint32_t axes = 1; axes <= 3; axes++)
    for (pm_gpu_ghost ghost = 0; ghost < PM_GPU_GHOST_COUNT; ghost++) {
      pm_gpu_constraints constraints = {.fixes_depth = true, .fixes_ghost = true};
      constraints.given =
          (pm_gpu_plan){.depth = (const uint32_t[]){0, 200, 24, 8}[axes], .ghost = ghost};
      pm_gpu_model *model = model_on(jacobi(axes, axes == 1 ? 100000 : 500), "a100");
      assert_int_equal(choose(model, constraints).plan.depth, constraints.given.depth);
    }
}

TEST(a_request_that_cannot_be_met_says_why) {
  pm_gpu_constraints constraints = {.given = pm_gpu_plain_plan(64, 32, 1), .fixes_block = true};
  pm_gpu_model *model = model_on(jacobi(2, 4096), "a100");
  assert_contains(pm_gpu_choose_plan(&arena, model, &constraints).problem, "at most 1024 threads");
  constraints = (pm_gpu_constraints){.given.depth = 2, .fixes_depth = true};
  model = model_on(stream(1e6, 1, 1), "a100");
  assert_contains(pm_gpu_choose_plan(&arena, model, &constraints).problem, "iterative stencil");
}

TEST(few_steps_bound_the_depth) {
  pm_gpu_program *program = jacobi(1, 100000);
  program->steps = program->kernels.at[0].launches = 3;
  assert_int_equal(
      choose(model_on(program, "a100"), (pm_gpu_constraints){.thorough = true}).plan.depth, 3);
}

TEST(slow_doubles_keep_the_depth_at_1) {
  pm_gpu_program *program = jacobi(2, 4096);
  double *doubles = program->kernels.at[0].loops.at[0].operations[PM_GPU_FP64];
  doubles[PM_GPU_FMA] = doubles[PM_GPU_CONVERT] = 5;
  assert_true(choose(model_on(program, "a100"), (pm_gpu_constraints){0}).plan.depth > 1);
  pm_gpu_model *model = model_on(program, "a4000");
  pm_gpu_plan plan = choose(model, (pm_gpu_constraints){.thorough = true}).plan;
  assert_int_equal(plan.depth, 1);
  assert_contains(pm_gpu_depth_reason(&arena, model, &plan), "double-precision literals");
}

TEST(each_array_has_a_reason) {
  pm_gpu_program *program = new_grid(4, 3, 256);
  add_star(program, 0, 8, 256, 4, 7);
  add_point(program, 1, 8, 256, 0, 0, 0);
  add_load(program, 2, 8, 0, 1, 0, 0);
  add_point(program, 3, 8, 256, 0, 0, 0)->writes = true;
  pm_gpu_plan plan = tiled_plan(32, 8, 1, 1, 32);
  plan.storage = (const uint8_t[]){PM_GPU_SHARED_REGISTERS, 0, 0, 0};
  pm_strings reasons = pm_gpu_storage_reasons(&arena, model_on(program, "c2050"), &plan, NULL);
  assert_contains(reasons.at[0], "saves ");
  assert_contains(reasons.at[0], "for 5 KiB of shared memory"); /* 40 x 16 doubles */
  assert_contains(reasons.at[1], "no value that two cells load");
  assert_contains(reasons.at[2], "not loaded at fixed offsets");
  assert_contains(reasons.at[3], "never loaded");
}

RUN(T(the_greedy_keeps_its_bound_and_nears_the_best),
    T(a_brief_search_of_many_arrays_makes_few_evaluations),
    T(the_climb_finds_what_a_sweep_of_plans_does), T(what_the_request_fixes_stays),
    T(a_given_depth_gets_a_tile_that_holds_it), T(a_request_that_cannot_be_met_says_why),
    T(few_steps_bound_the_depth), T(slow_doubles_keep_the_depth_at_1), T(each_array_has_a_reason))
