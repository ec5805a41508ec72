/* The simulation of a GPU's caches, against hit ratios that follow from first principles. */
#include "gpu_programs.h"

static pm_gpu_cost simulated(const pm_gpu_program *program, uint32_t x, uint32_t y, uint32_t z) {
  pm_gpu_cost cost = cost_of(program, "v100", pm_gpu_plain_plan(x, y, z), PM_GPU_SIMULATED);
  assert_true(cost.simulated);
  return cost;
}

TEST(a_stream_misses_everywhere) {
  pm_gpu_cost cost = simulated(stream(1 << 22, 1, 1), 256, 1, 1);
  const pm_gpu_reference_cost *load = cost.references.at;
  assert_near(load->l1_hit_ratio.mean, 0, 0);
  assert_near(load->l2_hit_ratio.mean, 0, 0);
  assert_near(load->latency_cycles.mean, 434, 1e-6);
  assert_near(load->latency_cycles.margin, 0, 0);
  assert_near(cost.traffic.dram_store_bytes, 8 << 22, 1e-6);
  assert_true(isnan(load[1].latency_cycles.mean));
}

TEST(a_stencil_loads_its_halo_from_l2_and_each_cell_once_from_dram) {
  pm_gpu_program *program = star(1, 2052, 2050, 1);
  program->kernels.at[0].extents[0] = 2048;
  pm_gpu_cost cost = simulated(program, 32, 8, 1), again = simulated(program, 32, 8, 1);
  assert_near(cost.traffic.l2_load_bytes, 2048.0 * 2048 / 256 * (8 * 10 + 2 * 8) * 32, 0.02);
  assert_near(cost.traffic.dram_load_bytes, 8.0 * 2052 * 2050, 0.03);
  /* The centre is read first, so it takes most misses. */
  const pm_gpu_reference_cost *centre = cost.references.at, *left = centre + 1;
  assert_true(centre->l1_hit_ratio.mean + centre->l1_hit_ratio.margin <
              left->l1_hit_ratio.mean - left->l1_hit_ratio.margin);
  assert_true(centre->l1_hit_ratio.margin > 0 && centre->l1_hit_ratio.margin < 0.05);
  assert_memory_equal(&centre->l1_hit_ratio, &again.references.at->l1_hit_ratio,
                      sizeof centre->l1_hit_ratio);
}

TEST(planes_that_exceed_l2_are_loaded_again) {
  pm_gpu_cost cost = simulated(star(2, 644, 516, 516), 32, 8, 4);
  assert_near(cost.traffic.dram_load_bytes / (640.0 * 512 * 512), 16, 0.04);
}

TEST(random_loads_hit_by_the_share_of_their_array_that_fits) {
  pm_gpu_program *program = new_program(1, 1 << 22, 1, 1);
  const pm_gpu *gpu = shipped_gpu("v100");
  program->arrays.at[0].bytes = 4 * (gpu->l2.usable_bytes + gpu->l2.exceeded_bytes) / 2;
  add_load(program, 0, 8, 0, 1, 0, 0)->irregular = true;
  pm_gpu_reference_cost load = simulated(program, 256, 1, 1).references.at[0];
  /* The line is there a quarter of the time, and then the half that is wanted 4 times in 7. */
  assert_near(load.l2_hit_ratio.mean, 0.25 * 4 / 7, 0.1);
  assert_true(load.l1_hit_ratio.mean < 0.01);
}

TEST(the_warps_of_a_matrix_product_share_its_columns) {
  pm_gpu_cost cost = simulated(matrix_product(2048), 32, 8, 1);
  assert_near(cost.references.at[0].l1_hit_ratio.mean, 3 / 4.0, 0.1);
  assert_near(cost.references.at[1].l1_hit_ratio.mean, 7 / 8.0, 0.05);
}

RUN(T(a_stream_misses_everywhere), T(a_stencil_loads_its_halo_from_l2_and_each_cell_once_from_dram),
    T(planes_that_exceed_l2_are_loaded_again),
    T(random_loads_hit_by_the_share_of_their_array_that_fits),
    T(the_warps_of_a_matrix_product_share_its_columns))
