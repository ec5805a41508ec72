/* GPU programs for the unit tests. */
#ifndef TEST_GPU_PROGRAMS_H
#define TEST_GPU_PROGRAMS_H

#include "../test.h"

#include "gpu/cost/cost.h"
#include "machine/gpu.h"

static inline const pm_gpu *shipped_gpu(const char *name) {
  pm_error error;
  const pm_gpu *gpu = pm_gpu_load(&arena, &pm_shipped, name, &error);
  assert_non_null(gpu);
  return gpu;
}

/* Returns a program of one empty kernel and ARRAYS arrays. */
static inline pm_gpu_program *new_program(uint32_t arrays, double x, double y, double z) {
  pm_gpu_program *program = PM_NEW(&arena, pm_gpu_program, 1);
  for (uint32_t i = 0; i < arrays; i++)
    *PM_PUSH(&arena, program->arrays) = (pm_gpu_array){.name = "a", .next = i};
  pm_gpu_kernel *kernel = PM_PUSH(&arena, program->kernels);
  *kernel = (pm_gpu_kernel){.axes = z > 1 ? 3 : 1 + (y > 1), .extents = {x, y, z}, .launches = 1};
  PM_PUSH(&arena, kernel->loops)->trips = 1;
  return program;
}

/* Adds a load of BYTES bytes; the offset and the strides are in elements. */
static inline pm_gpu_reference *add_load(pm_gpu_program *program, uint32_t array, uint32_t bytes,
                                         int64_t offset, int64_t x, int64_t y, int64_t z) {
  pm_gpu_reference *reference = PM_PUSH(&arena, program->kernels.at[0].references);
  *reference = (pm_gpu_reference){.array = array,
                                  .bytes = bytes,
                                  .weight = 1,
                                  .offset_bytes = offset * bytes,
                                  .stride_bytes = {x * bytes, y * bytes, z * bytes}};
  return reference;
}

/* Doubles: LOADS arrays are read and STORES are written, element by element. */
static inline pm_gpu_program *stream(double n, uint32_t loads, uint32_t stores) {
  pm_gpu_program *program = new_program(loads + stores, n, 1, 1);
  for (uint32_t i = 0; i < loads + stores; i++)
    add_load(program, i, 8, 0, 1, 0, 0)->writes = i >= loads;
  return program;
}

/* Doubles: a star of RADIUS over the interior of an array, whose first cell is aligned. */
static inline pm_gpu_program *star(int64_t radius, int64_t nx, int64_t ny, int64_t nz) {
  const int64_t strides[] = {1, nx, nx * ny};
  pm_gpu_program *program = new_program(2, (double)(nx - 2 * radius), (double)(ny - 2 * radius),
                                        nz > 1 ? (double)(nz - 2 * radius) : 1);
  pm_gpu_kernel *kernel = program->kernels.at;
  add_load(program, 0, 8, 0, 1, nx, nx * ny);
  for (int64_t distance = -radius; distance <= radius; distance++)
    for (uint32_t axis = 0; distance && axis < (nz > 1 ? 3U : 2U); axis++)
      add_load(program, 0, 8, distance * strides[axis], 1, nx, nx * ny);
  kernel->loops.at[0].operations[PM_GPU_FP64][PM_GPU_ADD] = kernel->references.count;
  add_load(program, 1, 8, 0, 1, nx, nx * ny)->writes = true;
  return program;
}

/* Doubles: c = a b for N x N matrices, with a thread for each element of c. */
static inline pm_gpu_program *matrix_product(int64_t n) {
  pm_gpu_program *program = new_program(3, (double)n, (double)n, 1);
  pm_gpu_loop *loop = PM_PUSH(&arena, program->kernels.at[0].loops);
  *loop = (pm_gpu_loop){.trips = (double)n, .carried_operations = 1};
  loop->operations[PM_GPU_FP64][PM_GPU_FMA] = 1;
  for (uint32_t i = 0; i < 2; i++) {
    pm_gpu_reference *factor = add_load(program, i, 8, 0, i, i ? 0 : n, 0);
    factor->loop = 1;
    factor->loop_stride_bytes[0] = i ? 8 * n : 8;
  }
  add_load(program, 2, 8, 0, 1, n, 0)->writes = true;
  return program;
}

static inline pm_gpu_cost cost_of(const pm_gpu_program *program, const char *gpu, pm_gpu_plan plan,
                                  pm_gpu_effort effort) {
  return pm_gpu_time(&arena, pm_gpu_new_model(&arena, program, shipped_gpu(gpu)), &plan, effort);
}

#endif
