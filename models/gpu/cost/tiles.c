/* What ghost zones and buffering share: the reach of loads, and copies to shared memory. */
#include "gpu/cost/tiles.h"

#include "base/number.h"

#include <math.h>

static const pm_gpu_reach no_reach = {{INFINITY, INFINITY, INFINITY},
                                      {-INFINITY, -INFINITY, -INFINITY}};

void pm_gpu_join_reach(pm_gpu_reach *reach, const pm_gpu_reach *other) {
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    reach->low[axis] = pm_min(reach->low[axis], other->low[axis]);
    reach->high[axis] = pm_max(reach->high[axis], other->high[axis]);
  }
}

bool pm_gpu_reaches_p(const pm_gpu_reach *reach) {
  return reach->low[0] <= reach->high[0];
}

bool pm_gpu_along_p(const pm_gpu_reach *reach, uint32_t axis) {
  for (uint32_t other = 0; other < PM_GPU_AXES; other++)
    if (other != axis && (reach->low[other] < 0 || reach->high[other] > 0))
      return false;
  return true;
}

pm_gpu_span pm_gpu_widen(pm_gpu_span span, const pm_gpu_reach *reach) {
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    span.start[axis] += reach->low[axis];
    span.cells[axis] += reach->high[axis] - reach->low[axis];
  }
  return span;
}

pm_gpu_reach pm_gpu_reach_of(const pm_gpu_model *model, uint32_t kernel,
                             const pm_gpu_reference *reference) {
  size_t index = (size_t)(reference - model->program->kernels.at[kernel].references.at);
  const pm_gpu_family *family = &model->families.at[model->kernels[kernel].families[index]];
  pm_gpu_reach reach;
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++)
    reach.low[axis] = reach.high[axis] = reference->cell_offset[axis];
  /* A serial loop's step is split into cells, from the slowest axis down. */
  for (uint32_t level = 0; level < family->depth; level++) {
    double left = (double)reference->loop_stride_bytes[level];
    for (uint32_t axis = PM_GPU_AXES; axis--;) {
      double stride = (double)reference->stride_bytes[axis];
      double cells = stride != 0 ? round(left / stride) : 0;
      left -= cells * stride;
      *(cells < 0 ? &reach.low[axis] : &reach.high[axis]) +=
          cells * pm_max(ceil(family->trips[level]) - 1, 0);
    }
  }
  return reach;
}

pm_gpu_use *pm_gpu_uses(pm_arena *arena, const pm_gpu_model *model, uint32_t kernel) {
  const pm_gpu_program *program = model->program;
  const pm_gpu_kernel *own = &program->kernels.at[kernel];
  pm_gpu_use *uses = PM_NEW(arena, pm_gpu_use, program->arrays.count);
  for (uint32_t i = 0; i < program->arrays.count; i++)
    uses[i].all = uses[i].column = uses[i].rest = no_reach;
  PM_EACH(reference, own->references) {
    pm_gpu_use *use = &uses[reference->array];
    if (program->arrays.at[reference->array].constant)
      continue;
    if (reference->writes) {
      use->store = use->store ? use->store : reference;
      continue;
    }
    use->load = use->load ? use->load : reference;
    use->scattered |= !reference->has_cell_offset || reference->irregular;
    pm_gpu_reach reach = pm_gpu_reach_of(model, kernel, reference);
    pm_gpu_join_reach(&use->all, &reach);
    pm_gpu_join_reach(pm_gpu_along_p(&reach, own->axes - 1) ? &use->column : &use->rest, &reach);
  }
  return uses;
}

/* Returns the warps of BLOCK that have a thread in its corner of BUSY threads along each axis. */
static double busy_warps(const uint32_t block[PM_GPU_AXES], const uint32_t busy[PM_GPU_AXES],
                         uint32_t lanes) {
  uint32_t warps = 0;
  uint32_t next = 0; /* the first warp that has not been counted */
  for (uint32_t z = 0; z < busy[2]; z++)
    for (uint32_t y = 0; y < busy[1]; y++) {
      uint32_t row = (z * block[1] + y) * block[0];
      uint32_t end = (row + busy[0] - 1) / lanes + 1;
      warps += end - (row / lanes > next ? row / lanes : next);
      next = end;
    }
  return warps;
}

pm_gpu_passes pm_gpu_passes_over(const pm_gpu_model *model, const pm_gpu_work *work,
                                 const pm_gpu_span *span) {
  pm_gpu_passes passes = {.thread = 1};
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++)
    passes.thread *= ceil(span->cells[axis] / work->block[axis]);
  /* Along each axis, a pass is either whole or the remainder. */
  for (uint32_t remainders = 0; remainders < 1U << PM_GPU_AXES; remainders++) {
    uint32_t busy[PM_GPU_AXES];
    double count = 1;
    for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
      bool last = remainders >> axis & 1;
      busy[axis] = last ? (uint32_t)fmod(span->cells[axis], work->block[axis]) : work->block[axis];
      count *= last ? busy[axis] > 0 : floor(span->cells[axis] / work->block[axis]);
    }
    if (count > 0)
      passes.warps += count * busy_warps(work->block, busy, (uint32_t)model->gpu->warp_threads);
  }
  return passes;
}

pm_gpu_access pm_gpu_span_access(const pm_gpu_model *model, uint32_t kernel,
                                 const pm_gpu_reference *reference, const pm_gpu_span *span,
                                 double requests) {
  const double largest_offset = 0x1p62;
  pm_gpu_access access = {
      .kernel = kernel,
      .reference = (uint32_t)(reference - model->program->kernels.at[kernel].references.at),
      .requests = requests};
  /* The second stage widens the box by the serial loops of REFERENCE. */
  pm_gpu_reach own = pm_gpu_reach_of(model, kernel, reference);
  double offset = (double)reference->offset_bytes;
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    offset += (span->start[axis] - own.low[axis]) * (double)reference->stride_bytes[axis];
    access.thread_stride_bytes[axis] = reference->stride_bytes[axis];
    access.cells[axis] = pm_max(span->cells[axis] - (own.high[axis] - own.low[axis]), 1);
  }
  access.offset_bytes = fabs(offset) < largest_offset ? (int64_t)offset : 0;
  return access;
}

pm_gpu_access pm_gpu_shared_access(const pm_gpu_model *model, pm_gpu_access access,
                                   const pm_gpu_span *buffer) {
  const pm_gpu_reference *reference = pm_gpu_reference_of(model, &access);
  double pitch = reference->bytes;
  access.shared = true;
  access.offset_bytes = 0;
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    int64_t stride = reference->stride_bytes[axis];
    int64_t cells = stride ? access.thread_stride_bytes[axis] / stride : 0;
    /* A buffer beyond this range does not fit, and the plan is refused. */
    access.thread_stride_bytes[axis] = (int64_t)pm_min(pitch * (double)cells, INT32_MAX);
    pitch *= buffer->cells[axis];
  }
  return access;
}

void pm_gpu_add_copy(pm_arena *arena, const pm_gpu_model *model, pm_gpu_work *work,
                     pm_gpu_access load, const pm_gpu_span *buffer) {
  pm_gpu_access store = pm_gpu_shared_access(model, load, buffer);
  store.writes = true;
  work->staged = load.fills = true;
  *PM_PUSH(arena, work->accesses) = load;
  *PM_PUSH(arena, work->accesses) = store;
  work->overhead_instructions += load.requests * PM_GPU_PASS_INSTRUCTIONS;
}
