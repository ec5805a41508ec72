/* The GPU cost function, against counts and bounds that follow from first principles. */
#include "gpu_programs.h"

#include "base/number.h"
#include "gpu/search/blocks.h"
#include "gpu/cost/cover.h"

static pm_gpu_cost detailed(const pm_gpu_program *program, const char *gpu, uint32_t x, uint32_t y,
                            uint32_t z) {
  return cost_of(program, gpu, pm_gpu_plain_plan(x, y, z), PM_GPU_DETAILED);
}

static double cells_of(const pm_gpu_program *program) {
  const double *extents = program->kernels.at[0].extents;
  return extents[0] * extents[1] * extents[2];
}

static int draw(uint64_t *seed, int least, int most) {
  return least + (int)(pm_random(seed) % (uint64_t)(most - least + 1));
}

TEST(cover_equals_a_count_of_sectors) {
  enum { ROW = 64, ROWS = 24, PLANES = 16, SECTOR = 32 };
  uint64_t seed = 1;
  for (int round = 0; round < 200; round++) {
    bool *touched = PM_NEW(&arena, bool, (size_t)ROW *ROWS *PLANES * 8 / SECTOR);
    int sign = round % 2 ? -1 : 1, sectors = 0;
    pm_gpu_lattice lattice = {.dimensions = 3,
                              .stride_bytes = {8, sign * 8 * ROW, 8 * ROW * ROWS},
                              .granule_bytes = SECTOR};
    int cells[] = {draw(&seed, 1, 20), draw(&seed, 1, 6), draw(&seed, 1, 4)};
    pm_gpu_boxes boxes = {0};
    for (int count = draw(&seed, 1, 9); count--;) {
      int first = draw(&seed, 0, 12) + ROW * (draw(&seed, 8, 12) + ROWS * draw(&seed, 0, 6));
      *PM_PUSH(&arena, boxes) = (pm_gpu_box){8.0 * first, 8, {cells[0], cells[1], cells[2]}};
      for (int i = 0; i < cells[0] * cells[1] * cells[2]; i++) {
        int element = first + i % cells[0] +
                      ROW * (sign * (i / cells[0] % cells[1]) + ROWS * (i / cells[0] / cells[1]));
        sectors += !touched[element * 8 / SECTOR];
        touched[element * 8 / SECTOR] = true;
      }
    }
    assert_near(pm_gpu_cover_bytes(&arena, &boxes, &lattice), sectors * SECTOR, 1e-9);
  }
}

static pm_gpu_reference_cost strided(const char *gpu, uint32_t bytes, int64_t offset,
                                     int64_t stride) {
  pm_gpu_program *program = new_program(1, 1 << 20, 1, 1);
  add_load(program, 0, bytes, offset, stride, 0, 0);
  return detailed(program, gpu, 256, 1, 1).references.at[0];
}

TEST(a_warp_merges_into_sectors) {
  assert_near(strided("a100", 4, 0, 1).sectors, 4, 0);
  assert_near(strided("a100", 8, 0, 1).sectors, 8, 0);
  assert_near(strided("a100", 8, 1, 1).sectors, 9, 0);
  assert_near(strided("a100", 8, -1, -1).sectors, 8, 0);
  assert_near(strided("a100", 4, 0, 0).sectors, 1, 0);
  assert_near(strided("a100", 4, 0, 100).sectors, 32, 0);
  assert_near(strided("a100", 4, 0, 100).ideal_sectors, 4, 0);
  assert_near(strided("mi210", 4, 0, 1).sectors, 64 * 4 / 64.0, 0);
}

TEST(banks_and_tags_set_the_cycles_of_l1) {
  assert_near(strided("a100", 4, 0, 1).l1_cycles, 1, 0.02);
  assert_near(strided("a100", 8, 0, 1).l1_cycles, 2, 0.02);
  assert_near(strided("a100", 4, 0, 8).l1_cycles, 8, 0);
  assert_near(strided("a100", 4, 0, 32).l1_cycles, 32, 0);
  assert_near(strided("a100", 4, 0, 33).l1_cycles, (32 + 3) / 4.0, 0);
  assert_near(strided("a40", 4, 0, 1).l1_cycles, 128.0 / 64, 0);
}

TEST(a_stream_moves_each_byte_once_at_the_measured_rate) {
  const double n = 1 << 26;
  pm_gpu_cost cost = detailed(stream(n, 3, 1), "v100", 256, 1, 1);
  assert_near(cost.traffic.l2_load_bytes, 24 * n, 1e-6);
  assert_near(cost.traffic.dram_load_bytes, 24 * n, 1e-6);
  assert_near(cost.traffic.dram_store_bytes, 8 * n, 1e-6);
  assert_int_equal(cost.bound, PM_GPU_TERM_DRAM);
  assert_near(32 * n / cost.seconds, 788e9, 0.02);
}

TEST(a_sector_that_is_stored_in_part_is_read_first) {
  const double n = 1 << 24;
  pm_gpu_program *program = new_program(1, n, 1, 1);
  add_load(program, 0, 8, 0, 16, 0, 0)->writes = true;
  pm_gpu_cost cost = detailed(program, "v100", 256, 1, 1);
  assert_near(cost.traffic.dram_store_bytes, 32 * n, 1e-6);
  assert_near(cost.traffic.dram_load_bytes, 24 * n, 1e-6);
}

TEST(data_that_fits_l2_stays_there_between_launches) {
  pm_gpu_cost cost = detailed(stream(1 << 20, 1, 1), "l40", 256, 1, 1);
  assert_near(cost.traffic.dram_load_bytes, 0, 0);
  assert_near(cost.traffic.l2_load_bytes, 8 << 20, 1e-6);
}

TEST(a_block_loads_its_tile_and_halo) {
  pm_gpu_program *program = star(4, 648, 520, 520);
  /* 64 rows of 16 + 8 doubles, and 8 planes of 16 x 8 along each of y and z. */
  double bytes = 8 * (64 * 24 + 2 * 8 * 16 * 8) / 1024.0;
  assert_near(detailed(program, "a100", 16, 8, 8).traffic.l2_load_bytes / cells_of(program), bytes,
              0.02);
}

TEST(planes_that_exceed_l2_are_loaded_again) {
  pm_gpu_program *wide = star(4, 648, 520, 520), *narrow = star(4, 136, 136, 8200);
  assert_near(detailed(wide, "v100", 32, 4, 8).traffic.dram_load_bytes / cells_of(wide), 16, 0.03);
  assert_near(detailed(wide, "v100", 32, 8, 1).traffic.dram_load_bytes / cells_of(wide), 72, 0.03);
  assert_near(detailed(narrow, "v100", 32, 8, 1).traffic.dram_load_bytes, 8.0 * 136 * 136 * 8200,
              0.02);
}

TEST(a_thread_loads_once_what_its_cells_share) {
  pm_gpu_plan plan = pm_gpu_plain_plan(128, 1, 1);
  plan.cells[1] = 4;
  pm_gpu_program *program = star(1, 1026, 1026, 1);
  double loads = 0;
  pm_gpu_cost cost = cost_of(program, "v100", plan, PM_GPU_DETAILED);
  for (uint32_t i = 0; i < 5; i++)
    loads += cost.references.at[i].requests;
  assert_near(loads * 32 / cells_of(program), (6 + 4 + 4) / 4.0, 1e-9);
}

TEST(a_star_costs_the_same_with_a_loop_over_its_radius) {
  const int64_t strides[] = {1, 648, INT64_C(648) * 520};
  pm_gpu_program *written_out = star(4, 648, 520, 520), *looped = new_program(2, 640, 512, 512);
  pm_gpu_loop *loop = PM_PUSH(&arena, looped->kernels.at[0].loops);
  *loop = (pm_gpu_loop){.trips = 4, .constant = true};
  add_load(looped, 0, 8, 0, 1, strides[1], strides[2]);
  for (uint32_t arm = 0; arm < 6; arm++) {
    int64_t step = arm % 2 ? strides[arm / 2] : -strides[arm / 2];
    pm_gpu_reference *load = add_load(looped, 0, 8, step, 1, strides[1], strides[2]);
    load->loop = 1;
    load->loop_stride_bytes[0] = 8 * step;
  }
  add_load(looped, 1, 8, 0, 1, strides[1], strides[2])->writes = true;
  pm_gpu_plan plan = pm_gpu_plain_plan(32, 4, 4);
  plan.cells[2] = 2;
  pm_gpu_traffic expected = cost_of(written_out, "a100", plan, PM_GPU_QUICK).traffic;
  pm_gpu_traffic found = cost_of(looped, "a100", plan, PM_GPU_QUICK).traffic;
  assert_near(found.l1_load_bytes, expected.l1_load_bytes, 0.02);
  assert_near(found.l2_load_bytes, expected.l2_load_bytes, 0.02);
  assert_near(found.dram_load_bytes, expected.dram_load_bytes, 0.02);
  loop->constant = false;
  found = cost_of(looped, "a100", plan, PM_GPU_QUICK).traffic;
  assert_near(found.dram_load_bytes, expected.dram_load_bytes, 0.02);
}

/* The figures are those of ptxas 13 for this star on sm_80 and sm_86. */
TEST(loads_in_flight_take_no_more_registers_than_fill_the_sm) {
  pm_gpu_program *program = star(4, 648, 520, 520);
  assert_near(detailed(program, "a100", 32, 8, 1).kernels.at[0].registers, 32, 0);
  assert_near(detailed(program, "a4000", 32, 8, 1).kernels.at[0].registers, 40, 0);
}

TEST(a_matrix_product_is_limited_by_l1) {
  const double n = 2048;
  pm_gpu_cost cost = detailed(matrix_product(2048), "v100", 32, 8, 1);
  assert_int_equal(cost.bound, PM_GPU_TERM_L1);
  /* Two loads of doubles take four cycles a warp; a block reads 8 rows and 32 columns. */
  assert_near(cost.seconds, n * n * n / 32 * 4 / 80 / 1380e6, 0.15);
  assert_near(cost.traffic.l2_load_bytes, n * n / 256 * 40 * n * 8, 0.01);
}

static pm_gpu_cost arithmetic(const char *gpu, pm_gpu_type type) {
  pm_gpu_program *program = stream(1 << 24, 1, 1);
  program->kernels.at[0].loops.at[0].operations[type][PM_GPU_FMA] = 4000;
  return detailed(program, gpu, 256, 1, 1);
}

TEST(arithmetic_runs_at_the_peak_of_its_type) {
  const double flops = 2 * 4000.0 * (1 << 24);
  assert_near(flops / arithmetic("a100", PM_GPU_FP32).seconds, 19.5e12, 0.03);
  assert_near(flops / arithmetic("a100", PM_GPU_FP64).seconds, 9.7e12, 0.03);
  assert_near(flops / arithmetic("a4000", PM_GPU_FP64).seconds, 19.2e12 / 64, 0.03);
  assert_int_equal(arithmetic("a4000", PM_GPU_FP64).bound, PM_GPU_TERM_FP64);
}

TEST(small_blocks_wait_for_their_start) {
  pm_gpu_cost cost = detailed(stream(1 << 26, 0, 1), "v100", 32, 1, 1);
  assert_int_equal(cost.bound, PM_GPU_TERM_BLOCKS);
  assert_near(cost.seconds, (1 << 21) * 1.67e-9, 0.01);
}

TEST(a_tiny_kernel_takes_the_time_of_its_launches) {
  pm_gpu_program *program = stream(1000, 1, 1);
  program->kernels.at[0].launches = 50;
  pm_gpu_cost cost = detailed(program, "gh200", 256, 1, 1);
  assert_int_equal(cost.bound, PM_GPU_TERM_LAUNCH);
  assert_near(cost.seconds, 50 * 2.56e-6, 0.1);
}

TEST(a_chase_waits_for_every_load) {
  pm_gpu_program *program = new_program(1, 32, 1, 1);
  program->arrays.at[0].bytes = 8e9;
  PM_PUSH(&arena, program->kernels.at[0].loops)->trips = 1e5;
  pm_gpu_reference *next = add_load(program, 0, 8, 0, 0, 0, 0);
  next->loop = 1;
  next->loop_stride_bytes[0] = 1;
  next->irregular = next->chased = true;
  pm_gpu_cost cost = detailed(program, "v100", 32, 1, 1);
  assert_int_equal(cost.bound, PM_GPU_TERM_LATENCY);
  assert_near(cost.seconds, 1e5 * 434 / 1380e6, 0.03);
}

TEST(a_sum_costs_little_beyond_its_loads_but_contended_atomics_do) {
  pm_gpu_program *sum = stream(1 << 24, 1, 0), *counter = stream(1 << 24, 1, 0);
  double loads = detailed(sum, "v100", 256, 1, 1).seconds;
  *PM_PUSH(&arena, sum->kernels.at[0].reductions) = (pm_gpu_reduction){PM_GPU_FP64, 1};
  assert_near(detailed(sum, "v100", 256, 1, 1).seconds, 1.1 * loads, 0.1);
  *PM_PUSH(&arena, counter->arrays) = (pm_gpu_array){.bytes = 8};
  pm_gpu_reference *total = add_load(counter, 1, 8, 0, 0, 0, 0);
  total->writes = total->atomic = true;
  assert_near(detailed(counter, "v100", 256, 1, 1).seconds, (1 << 24) * 2.4e-9, 0.01);
}

static pm_gpu_plan best_plan(const pm_gpu_program *program, uint32_t freedom) {
  pm_gpu_model *model = pm_gpu_new_model(&arena, program, shipped_gpu("v100"));
  pm_gpu_plan base = pm_gpu_plain_plan(1, 1, 1);
  pm_gpu_plans plans = pm_gpu_block_candidates(&arena, model, &base, freedom);
  return pm_gpu_rank(&arena, model, &plans, NULL).at[0].plan;
}

TEST(a_small_grid_gets_blocks_for_all_sms) {
  pm_gpu_program *program = matrix_product(4096);
  program->kernels.at[0].axes = 1;
  program->kernels.at[0].extents[1] = 1;
  assert_in_range(best_plan(program, PM_GPU_VARY_BLOCK | PM_GPU_VARY_WIDELY).block[0], 32, 64);
}

TEST(a_wide_star_gets_a_thick_block_and_a_stream_the_customary_one) {
  assert_in_range(best_plan(star(4, 648, 520, 520), PM_GPU_VARY_BLOCK).block[2], 8, 64);
  assert_int_equal(best_plan(stream(1e8, 2, 1), PM_GPU_VARY_BLOCK | PM_GPU_VARY_CELLS).block[0],
                   256);
}

TEST(a_plan_that_cannot_run_is_refused_with_a_reason) {
  pm_gpu_program *program = stream(1e6, 1, 1);
  assert_contains(detailed(program, "v100", 64, 32, 1).problem, "1024 threads");
  assert_contains(detailed(program, "v100", 0, 1, 1).problem, "at least 1");
  pm_gpu_plan plan = pm_gpu_plain_plan(1024, 1, 1);
  plan.registers = 65;
  assert_contains(cost_of(program, "v100", plan, PM_GPU_QUICK).problem, "64 registers");
  program->kernels.at[0].extents[0] = NAN;
  assert_contains(detailed(program, "v100", 256, 1, 1).problem, "size");
}

static double wild(uint64_t *seed) {
  const double values[] = {0, 0.3, 1, 2, 7, 33, 1000, 1e6, 3e9, 4e15};
  return values[pm_random(seed) % PM_COUNT_OF(values)];
}

static pm_gpu_program *wild_program(uint64_t *seed) {
  pm_gpu_program *program =
      new_program(2, wild(seed), draw(seed, 1, 2) * 500 - 499, draw(seed, 0, 3));
  pm_gpu_kernel *kernel = program->kernels.at;
  program->arrays.at[0].bytes = wild(seed);
  for (uint32_t i = 0; i < 3; i++)
    *PM_PUSH(&arena, kernel->loops) = (pm_gpu_loop){
        .parent = draw(seed, 0, (int)i), .trips = wild(seed), .constant = draw(seed, 0, 1)};
  for (int count = draw(seed, 0, 4); count--;) {
    pm_gpu_reference *r =
        add_load(program, draw(seed, 0, 1), draw(seed, 1, 40), -(int64_t)wild(seed),
                 draw(seed, -3, 3), -draw(seed, 0, 5000), draw(seed, 0, 9));
    r->loop = draw(seed, 0, 3);
    r->loop_stride_bytes[draw(seed, 0, 2)] = (int64_t)wild(seed);
    r->writes = !draw(seed, 0, 3);
    r->irregular = !draw(seed, 0, 3);
    r->weight = draw(seed, 0, 2) / 2.0;
  }
  return program;
}

TEST(any_program_gets_a_time_or_a_reason) {
  uint64_t seed = 2;
  int timed = 0;
  for (int round = 0; round < 600; round++) {
    pm_gpu_plan plan = pm_gpu_plain_plan(draw(&seed, 1, 70), draw(&seed, 1, 5), draw(&seed, 1, 3));
    plan.cells[draw(&seed, 0, 2)] = 1 + (uint32_t)pm_min(wild(&seed), 4e9);
    pm_gpu_cost cost = cost_of(wild_program(&seed), round % 2 ? "c2050" : "mi210", plan,
                               round % 60 < 2 ? PM_GPU_SIMULATED : PM_GPU_DETAILED);
    timed += !cost.problem;
    assert_true(cost.problem || (cost.seconds > 0 && cost.traffic.dram_load_bytes >= 0 &&
                                 cost.traffic.l2_load_bytes <= cost.traffic.l1_load_bytes * 1.001));
  }
  assert_in_range(timed, 300, 600);
}

/* 32 floats that lie 32 bytes apart fall in 4 banks of 4 bytes, or in 8 banks of 8. */
TEST(the_width_of_a_bank_is_the_machines) {
  pm_gpu_program *program = new_program(1, 1 << 20, 1, 1);
  add_load(program, 0, 4, 0, 8, 0, 0);
  pm_gpu_plan plan = pm_gpu_plain_plan(256, 1, 1);
  pm_gpu gpu = *shipped_gpu("v100");
  for (int bytes = 4; bytes <= 8; bytes *= 2) {
    gpu.l1.bank_bytes = bytes;
    pm_gpu_cost cost =
        pm_gpu_time(&arena, pm_gpu_new_model(&arena, program, &gpu), &plan, PM_GPU_DETAILED);
    assert_near(cost.references.at[0].l1_cycles, 32.0 / bytes, 0);
  }
}

RUN(T(the_width_of_a_bank_is_the_machines), T(cover_equals_a_count_of_sectors),
    T(a_warp_merges_into_sectors), T(banks_and_tags_set_the_cycles_of_l1),
    T(a_stream_moves_each_byte_once_at_the_measured_rate),
    T(a_sector_that_is_stored_in_part_is_read_first),
    T(data_that_fits_l2_stays_there_between_launches), T(a_block_loads_its_tile_and_halo),
    T(planes_that_exceed_l2_are_loaded_again), T(a_thread_loads_once_what_its_cells_share),
    T(a_star_costs_the_same_with_a_loop_over_its_radius),
    T(loads_in_flight_take_no_more_registers_than_fill_the_sm),
    T(a_matrix_product_is_limited_by_l1), T(arithmetic_runs_at_the_peak_of_its_type),
    T(small_blocks_wait_for_their_start), T(a_tiny_kernel_takes_the_time_of_its_launches),
    T(a_chase_waits_for_every_load),
    T(a_sum_costs_little_beyond_its_loads_but_contended_atomics_do),
    T(a_small_grid_gets_blocks_for_all_sms),
    T(a_wide_star_gets_a_thick_block_and_a_stream_the_customary_one),
    T(a_plan_that_cannot_run_is_refused_with_a_reason), T(any_program_gets_a_time_or_a_reason))
