/* Ghost zones and buffering: their geometry, and the work of a block. */
#include "gpu_stencils.h"

#include "gpu/cost/ghost.h"
#include "gpu/cost/tiles.h"

/* An application of Meng and Skadron (ICS 2009), with its instructions for each cell. */
typedef struct application {
  uint32_t axes, block_edge;
  double edge, instructions, setup_instructions, conflicts, loaded_once, loaded_each_step;
  uint32_t best_depth;
  double first_cycles, best_cycles;
} application;

/* Their time for one step on a GTX 280, from our counts of cells. */
static double meng_skadron_cycles(const application *a, uint32_t depth) {
  const double sms = 30, resident = 8 * sms, latency = 300, sync = 9033 * 1.3 / 3.2;
  const pm_gpu_program *program = jacobi(a->axes, 100);
  pm_gpu_plan plan = pm_gpu_plain_plan(1, 1, 1);
  plan.depth = depth;
  plan.ghost = PM_GPU_FIXED;
  for (uint32_t axis = 0; axis < a->axes; axis++)
    plan.block[axis] = a->block_edge - 2;
  pm_gpu_span loaded = pm_ghost_loaded(program, &plan);
  pm_gpu_span stored = pm_ghost_stored(program, &plan);
  if (stored.cells[0] <= 0)
    return INFINITY;
  double blocks = pow(a->edge, a->axes) / pm_gpu_span_cells(&stored);
  double cell_cycles = resident / 16 * 64 / 109 * pow(5, a->axes - 1);
  double memory = a->loaded_once * (latency + cell_cycles * pm_gpu_span_cells(&loaded)) + latency +
                  cell_cycles * pm_gpu_span_cells(&stored);
  double instructions = a->setup_instructions * pm_gpu_span_cells(&loaded);
  for (uint32_t step = 0; step < depth; step++) {
    pm_gpu_span computed = pm_ghost_computed(program, &plan, step);
    memory += a->loaded_each_step * (latency + cell_cycles * pm_gpu_span_cells(&computed));
    instructions += (a->instructions - a->setup_instructions) * pm_gpu_span_cells(&computed);
  }
  return (sync + blocks / resident * memory + blocks / sms * instructions * a->conflicts / 0.5) /
         depth;
}

TEST(the_terms_give_the_times_of_meng_and_skadron) {
  static const application applications[] = {
      {1, 256, 1e6, 2.28, 1.08, 1, 1, 1, 12, 281381, 147408}, /* PathFinder */
      {2, 20, 500, 7.08, 3.14, 1, 2, 0, 2, 295974, 222271},   /* HotSpot */
      {2, 20, 500, 5.73, 3.02, 1, 1, 0, 3, 215408, 157685},   /* Poisson */
      {3, 8, 60, 35.07, 16.66, 2, 1, 0, 1, 2341590, 2341590}, /* Cell */
  };
  for (const application *a = applications; a < applications + PM_COUNT_OF(applications); a++) {
    uint32_t best = 1;
    for (uint32_t depth = 2; depth < a->block_edge; depth++)
      best = meng_skadron_cycles(a, depth) < meng_skadron_cycles(a, best) ? depth : best;
    assert_int_equal(best, a->best_depth);
    /* The instruction counts have three digits. */
    assert_near(meng_skadron_cycles(a, 1), a->first_cycles, 2e-3);
    assert_near(meng_skadron_cycles(a, best), a->best_cycles, 2e-3);
  }
}

static pm_gpu_work work_of(const pm_gpu_program *program, pm_gpu_plan plan) {
  const pm_gpu_model *model = model_on(program, "a100");
  if (plan.depth == 1)
    return pm_gpu_buffered_work(&arena, model, 0, &plan);
  pm_gpu_work work;
  assert_null(pm_gpu_ghost_work(&arena, model, &plan, &work));
  return work;
}

static double requests(const pm_gpu_work *work, bool shared, bool writes) {
  double sum = 0;
  PM_EACH(access, work->accesses)
    sum += access->shared == shared && access->writes == writes ? access->requests : 0;
  return sum;
}

static pm_gpu_plan ghost_plan(pm_gpu_ghost ghost, uint32_t depth) {
  pm_gpu_plan plan = tiled_plan(32, 8, 1, 4, 1);
  plan.ghost = ghost;
  plan.depth = depth;
  return plan;
}

TEST(a_shrinking_region_pays_for_whole_warps) {
  pm_gpu_work work = work_of(jacobi(2, 4096), ghost_plan(PM_GPU_SHRINKING, 4));
  double passes = 2 * 38 + 2 * 36 + 2 * 34 + 32;
  assert_near(work.launches, 240, 0);
  assert_near(work.grid[0] * work.grid[1], 128 * 128, 0);
  assert_near(work.shared_bytes, 2 * 40 * 40 * 4, 0);
  assert_near(work.redundancy, (38 * 38 + 36 * 36 + 34 * 34 + 32 * 32) / 4096.0, 1e-6);
  assert_near(work.operations[PM_GPU_FP32][PM_GPU_FMA], 6 * passes, 1e-6);
  assert_near(requests(&work, false, false), 2 * 40, 0);
  assert_near(requests(&work, true, false), 5 * passes + 32, 1e-6);
  assert_near(requests(&work, false, true), 32, 0);
}

TEST(a_fixed_region_stores_less_than_it_computes) {
  pm_gpu_work work = work_of(jacobi(2, 2600), ghost_plan(PM_GPU_FIXED, 4));
  assert_near(work.grid[0] * work.grid[1], 100 * 100, 0);
  assert_near(work.redundancy, 32.0 * 32 / (26 * 26), 1e-6);
  assert_near(requests(&work, false, false), 8 * 4 * 5, 1e-6);
  assert_near(requests(&work, false, true), 26 * 26 / 32.0, 1e-6);
}

TEST(memory_traffic_falls_with_the_depth) {
  const pm_gpu_program *program = jacobi(2, 8192);
  for (pm_gpu_ghost ghost = 0; ghost < PM_GPU_GHOST_COUNT; ghost++) {
    pm_gpu_traffic traffic = cost_of(program, "a100", ghost_plan(ghost, 4), PM_GPU_QUICK).traffic;
    assert_near(traffic.dram_load_bytes / (8192.0 * 8192 * 4), 960 / 4.0, 0.02);
    assert_near(traffic.dram_store_bytes / (8192.0 * 8192 * 4), 960 / 4.0, 0.02);
  }
}

TEST(a_coefficient_is_staged_once_or_loaded_in_every_step) {
  pm_gpu_program *program = jacobi(2, 8192);
  *PM_PUSH(&arena, program->arrays) = (pm_gpu_array){.name = "p", .next = 2};
  add_point(program, 2, 4, 8192, 0, 0, 0);
  pm_gpu_plan plan = ghost_plan(PM_GPU_SHRINKING, 2);
  pm_gpu_work work = work_of(program, plan);
  assert_near(requests(&work, false, false), 2 * 36 + 2 * 34 + 32, 1e-6);
  plan.storage = (const uint8_t[]){0, 0, PM_GPU_SHARED};
  pm_gpu_work staged = work_of(program, plan);
  assert_near(requests(&staged, false, false), 2 * 36 + 2 * 34, 1e-6);
  assert_true(staged.shared_bytes >= work.shared_bytes + 34 * 34 * 4);
  program->arrays.at[2].per_step = true;
  pm_gpu_cost cost = cost_of(program, "a100", plan, PM_GPU_QUICK);
  assert_near(cost.traffic.dram_load_bytes / (8192.0 * 8192 * 4), 960 / 2.0 + 960, 0.02);
}

TEST(each_reference_of_a_ghost_zone_has_its_own_row) {
  const pm_gpu_program *program = jacobi(2, 8192);
  pm_gpu_cost cost = cost_of(program, "a100", ghost_plan(PM_GPU_FIXED, 4), PM_GPU_DETAILED);
  assert_int_equal(cost.references.count, 6);
  for (uint32_t i = 0; i < 6; i++)
    assert_true(cost.references.at[i].reference == i && !cost.references.at[i].fills);
  cost = cost_of(program, "a100", ghost_plan(PM_GPU_SHRINKING, 4), PM_GPU_DETAILED);
  assert_int_equal(cost.references.count, 2);
  assert_true(cost.references.at[0].fills && !cost.references.at[1].fills);
}

TEST(a_lone_block_copies_and_computes_in_turn) {
  pm_gpu_plan plan = ghost_plan(PM_GPU_SHRINKING, 4);
  plan.block[1] = 32;
  plan.registers = 64;
  pm_gpu_cost cost = cost_of(jacobi(2, 8192), "a100", plan, PM_GPU_QUICK);
  assert_near(cost.kernels.at[0].blocks_per_sm, 1, 0);
  assert_true(cost.seconds >=
              cost.term_seconds[PM_GPU_TERM_DRAM] + cost.term_seconds[PM_GPU_TERM_L1]);
}

TEST(a_marching_block_keeps_the_planes_that_it_needs) {
  static const struct {
    pm_gpu_strategy strategy;
    double planes, global_loads, shared_loads;
  } cases[] = {{PM_GPU_REGISTERS, 0, 8 * (66 + 4 * 64), 0},
               {PM_GPU_SHARED, 3, 2 * 10 * 66, 8 * 7 * 64},
               {PM_GPU_SHARED_REGISTERS, 1, 2 * 10 * 64 + 8 * 66, 8 * 4 * 64}};
  for (size_t i = 0; i < PM_COUNT_OF(cases); i++) {
    pm_gpu_plan plan = tiled_plan(32, 8, 1, 1, 64);
    plan.storage = (const uint8_t[]){cases[i].strategy, 0};
    pm_gpu_work work = work_of(jacobi(3, 256), plan);
    assert_near(work.shared_bytes, cases[i].planes * 34 * 10 * 4, 0);
    assert_near(requests(&work, false, false), cases[i].global_loads, 1e-6);
    assert_near(requests(&work, true, false), cases[i].shared_loads, 1e-6);
    assert_near(work.barriers, cases[i].planes > 0 ? 2 * 64 : 0, 0);
  }
}

TEST(a_filter_in_loops_has_the_halo_of_its_trips) {
  pm_gpu_program *program = new_grid(2, 2, 4096);
  pm_gpu_kernel *kernel = program->kernels.at;
  for (uint32_t loop = 0; loop < 2; loop++)
    *PM_PUSH(&arena, kernel->loops) = (pm_gpu_loop){.parent = loop, .trips = 15, .constant = true};
  pm_gpu_reference *window = add_point(program, 0, 4, 4110, -7, -7, 0);
  window->loop = 2;
  window->loop_stride_bytes[0] = window->stride_bytes[1];
  window->loop_stride_bytes[1] = 4;
  pm_gpu_plan plan = tiled_plan(32, 8, 1, 1, 1);
  plan.storage = (const uint8_t[]){PM_GPU_SHARED, 0};
  pm_gpu_work work = work_of(program, plan);
  assert_near(work.shared_bytes, 46 * 22 * 4, 0);
  assert_near(requests(&work, true, false), 8 * 225, 1e-6);
  pm_gpu_cost cost = cost_of(program, "a100", plan, PM_GPU_QUICK);
  assert_near(cost.traffic.dram_load_bytes, 4110.0 * 4110 * 4, 0.02);
}

TEST(a_depth_that_cannot_run_says_why) {
  pm_gpu_program *program = jacobi(2, 4096);
  assert_contains(cost_of(program, "a100", ghost_plan(PM_GPU_FIXED, 17), 0).problem,
                  "leave nothing");
  assert_contains(cost_of(program, "a100", ghost_plan(PM_GPU_SHRINKING, 99), 0).problem,
                  "shared memory");
  assert_contains(cost_of(program, "a100", ghost_plan(PM_GPU_SHRINKING, -1), 0).problem,
                  "at most 256");
  program->no_ghost_zones = "it tests for convergence";
  assert_contains(cost_of(program, "a100", ghost_plan(PM_GPU_FIXED, 2), 0).problem,
                  "since it tests");
  assert_contains(cost_of(stream(1e6, 1, 1), "a100", ghost_plan(PM_GPU_FIXED, 2), 0).problem,
                  "iterative stencil");
}

RUN(T(the_terms_give_the_times_of_meng_and_skadron), T(a_shrinking_region_pays_for_whole_warps),
    T(a_fixed_region_stores_less_than_it_computes), T(memory_traffic_falls_with_the_depth),
    T(a_coefficient_is_staged_once_or_loaded_in_every_step),
    T(each_reference_of_a_ghost_zone_has_its_own_row), T(a_lone_block_copies_and_computes_in_turn),
    T(a_marching_block_keeps_the_planes_that_it_needs),
    T(a_filter_in_loops_has_the_halo_of_its_trips), T(a_depth_that_cannot_run_says_why))
