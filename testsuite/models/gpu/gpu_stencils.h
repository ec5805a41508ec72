/* Stencils as GPU programs, for the unit tests. */
#ifndef TEST_GPU_STENCILS_H
#define TEST_GPU_STENCILS_H

#include "gpu_programs.h"

#include "base/number.h"

/* Adds a reference to the cell at (X, Y, Z), in arrays with the edge PITCH. */
static inline pm_gpu_reference *add_point(pm_gpu_program *program, uint32_t array, uint32_t bytes,
                                          int64_t pitch, int x, int y, int z) {
  uint32_t axes = program->kernels.at[0].axes;
  pm_gpu_reference *reference = add_load(program, array, bytes, x + pitch * (y + pitch * z), 1,
                                         axes > 1 ? pitch : 0, axes > 2 ? pitch * pitch : 0);
  reference->has_cell_offset = true;
  memcpy(reference->cell_offset, (int32_t[]){x, y, z}, sizeof reference->cell_offset);
  program->kernels.at[0].loops.at[0].operations[bytes > 4 ? PM_GPU_FP64 : PM_GPU_FP32]
                                               [PM_GPU_FMA]++;
  return reference;
}

/* Adds the loads of a star with the RADIUS along each axis of the bits ALONG. */
static inline void add_star(pm_gpu_program *program, uint32_t array, uint32_t bytes, int64_t pitch,
                            int radius, unsigned along) {
  add_point(program, array, bytes, pitch, 0, 0, 0);
  for (int d = -radius; d <= radius; d++)
    for (uint32_t axis = 0; d && axis < program->kernels.at[0].axes; axis++)
      if (along >> axis & 1)
        add_point(program, array, bytes, pitch, axis == 0 ? d : 0, axis == 1 ? d : 0,
                  axis == 2 ? d : 0);
}

static inline pm_gpu_program *new_grid(uint32_t arrays, uint32_t axes, double edge) {
  pm_gpu_program *program = new_program(arrays, edge, axes > 1 ? edge : 1, axes > 2 ? edge : 1);
  PM_EACH(array, program->arrays)
    array->bytes = pow(edge, axes) * sizeof(float);
  return program;
}

/* Floats: 960 steps of a star of radius 1 from array 0 to array 1, which then change places. */
static inline pm_gpu_program *jacobi(uint32_t axes, int64_t edge) {
  pm_gpu_program *program = new_grid(2, axes, (double)edge);
  add_star(program, 0, 4, edge, 1, 7);
  add_point(program, 1, 4, edge, 0, 0, 0)->writes = true;
  program->is_stencil = true;
  program->steps = program->kernels.at[0].launches = 960;
  for (uint32_t axis = 0; axis < axes; axis++)
    program->halo[axis][0] = program->halo[axis][1] = 1;
  program->arrays.at[0].live = program->arrays.at[1].written = true;
  for (uint32_t i = 0; i < 2; i++) {
    program->arrays.at[i].field = true;
    program->arrays.at[i].next = 1 - i;
  }
  return program;
}

/* One sweep that loads ARRAYS arrays, each by a random star and perhaps some corners. */
static inline pm_gpu_program *random_sweep(uint64_t *seed, uint32_t arrays, uint32_t axes) {
  int64_t edge = axes == 3 ? 256 : 4096;
  uint32_t bytes = pm_random(seed) % 2 ? 4 : 8;
  pm_gpu_program *program = new_grid(arrays + 1, axes, (double)edge);
  for (uint32_t i = 0; i < arrays; i++) {
    uint64_t bits = pm_random(seed);
    add_star(program, i, bytes, edge, 1 + (int)(bits % 4),
             (unsigned)(bits >> 8 & 1 ? 7 : bits >> 9));
    for (int corner = 0; bits >> 16 & 1 && corner < 4; corner++)
      add_point(program, i, bytes, edge, corner & 1 ? 1 : -1, corner & 2 ? 1 : -1,
                axes == 3 && bits >> 17 & 1);
  }
  add_point(program, arrays, bytes, edge, 0, 0, 0)->writes = true;
  program->arrays.at[arrays].written = true;
  return program;
}

static inline pm_gpu_plan tiled_plan(uint32_t x, uint32_t y, uint32_t z, uint32_t cells_y,
                                     uint32_t cells_z) {
  pm_gpu_plan plan = pm_gpu_plain_plan(x, y, z);
  plan.cells[1] = cells_y;
  plan.cells[2] = cells_z;
  return plan;
}

static inline pm_gpu_model *model_on(const pm_gpu_program *program, const char *gpu) {
  return pm_gpu_new_model(&arena, program, shipped_gpu(gpu));
}

#endif
