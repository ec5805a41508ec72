/* The work of a block that makes several time steps in one launch; ghost.c has the geometry.

   All sweeps of all steps are fused.  What a cell does in a sweep is taken from the work with
   global storage, and its loads and stores of fields move on to the chip:

     shrinking   Each field has a buffer.  The bulk copies the live ones in, strides over each
                 sweep's region with a barrier after it, and copies them out.  A warp pays in full
                 for a pass in which it has any cell, so narrow remainders cost most.
     fixed       A thread keeps the values of its cells in registers.  Only a field that is
                 loaded at an offset has a buffer.  The first step loads from global memory.

   A coefficient is loaded from global memory in every step, unless it has a buffer or, in a fixed
   region, is kept in registers.  Sweeps over a boundary cost only their barrier.

   Example: a 5-point star on floats, a block of 32x8, 1x4 cells and depth 4.  Shrinking has two
   buffers of 40x40 and makes 76 + 72 + 68 + 32 passes of a warp.  Fixed has one of 34x34 and makes
   4 x 32. */
#include "base/number.h"
#include "gpu/cost/tiles.h"

#include <math.h>

enum {
  MAX_DEPTH = 256,
  CELL_TEST_INSTRUCTIONS = 1, /* for each axis, to see whether a cell lies within the sweep */
};

/* How the sweeps together use an array. */
typedef struct usage {
  const pm_gpu_reference *load, *store; /* the first of each, or NULL */
  uint32_t load_kernel, store_kernel;
  bool scattered;
  pm_gpu_reach reach;
  enum { IN_MEMORY, IN_REGISTERS, IN_BUFFER } place;
  pm_gpu_span buffer;
} usage;

typedef struct builder {
  pm_arena *arena;
  const pm_gpu_model *model;
  const pm_gpu_program *program;
  pm_gpu_plan plan;
  bool fixed;
  uint32_t main;         /* the first sweep that is not over a boundary */
  double warps, cells;   /* of a block, and of a thread */
  uint8_t *unit_storage; /* shared for what is on the chip */
  usage *usages;         /* by array */
  pm_gpu_reach *margins; /* by kernel: where the later sweeps of a step need its results */
  double step_share;     /* of the depth that a launch makes on average; the last may make less */
  double copy_passes, needed_registers, spare_registers, kept_registers;
  pm_gpu_work *work;
} builder;

static bool sweep_p(const builder *b, uint32_t kernel) {
  const pm_gpu_kernel *kernels = b->program->kernels.at;
  return !kernels[kernel].boundary && kernels[kernel].axes == kernels[b->main].axes;
}

static pm_gpu_reach sum_of(pm_gpu_reach a, const pm_gpu_reach *b) {
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    a.low[axis] += b->low[axis];
    a.high[axis] += b->high[axis];
  }
  return a;
}

/* Goes through the sweeps backwards. */
static void find_usages(builder *b) {
  uint32_t arrays = b->program->arrays.count;
  pm_gpu_reach *needed = PM_NEW(b->arena, pm_gpu_reach, arrays);
  b->usages = PM_NEW(b->arena, usage, arrays);
  b->margins = PM_NEW(b->arena, pm_gpu_reach, b->program->kernels.count);
  for (uint32_t kernel = b->program->kernels.count; kernel--;) {
    if (!sweep_p(b, kernel))
      continue;
    const pm_gpu_use *uses = pm_gpu_uses(b->arena, b->model, kernel);
    for (uint32_t i = 0; i < arrays; i++)
      if (uses[i].store) {
        pm_gpu_join_reach(&b->margins[kernel], &needed[i]);
        b->usages[i].store = uses[i].store;
        b->usages[i].store_kernel = kernel;
      }
    for (uint32_t i = 0; i < arrays; i++)
      if (uses[i].load) {
        pm_gpu_reach reached = sum_of(b->margins[kernel], &uses[i].all);
        pm_gpu_join_reach(&needed[i], &reached);
        pm_gpu_join_reach(&b->usages[i].reach, &uses[i].all);
        b->usages[i].load = uses[i].load;
        b->usages[i].load_kernel = kernel;
        b->usages[i].scattered |= uses[i].scattered;
      }
  }
}

/* No sweep of a fixed region goes beyond the tile, so their margins are lost from what it stores.
 */
static pm_gpu_span stored_cells(const builder *b) {
  pm_gpu_reach widest = {0};
  for (uint32_t axis = 0; b->fixed && axis < PM_GPU_AXES; axis++) {
    widest.low[axis] = -(double)b->program->margin[axis][0];
    widest.high[axis] = b->program->margin[axis][1];
  }
  for (uint32_t kernel = 0; b->fixed && kernel < b->program->kernels.count; kernel++)
    pm_gpu_join_reach(&widest, &b->margins[kernel]);
  pm_gpu_span stored = pm_ghost_stored(b->program, &b->plan);
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    stored.start[axis] -= widest.low[axis];
    stored.cells[axis] -= widest.high[axis] - widest.low[axis];
  }
  return stored;
}

static void lay_out_grid(builder *b, const pm_gpu_span *stored) {
  const pm_gpu_kernel *kernel = &b->program->kernels.at[b->main];
  pm_gpu_work *work = b->work;
  double steps = pm_max(b->program->steps, 1);
  double launches = ceil(steps / b->plan.depth);
  b->step_share = steps / launches / b->plan.depth;
  *work = (pm_gpu_work){
      .kernel = b->main, .march_steps = 1, .launches = kernel->launches / steps * launches};
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++) {
    work->block[axis] = b->plan.block[axis];
    work->tile[axis] = stored->cells[axis];
    work->grid[axis] = ceil(pm_max(kernel->extents[axis], 1) / stored->cells[axis]);
  }
}

static void place_array(builder *b, uint32_t index) {
  const pm_gpu_array *array = &b->program->arrays.at[index];
  usage *g = &b->usages[index];
  const pm_gpu_reference *any = g->load ? g->load : g->store;
  pm_gpu_strategy strategy = pm_gpu_storage(&b->plan, index);
  bool own_cell = pm_gpu_along_p(&g->reach, PM_GPU_AXES);
  if (!any || (!array->field && (g->scattered || array->per_step || !g->load)))
    return;
  if (array->field)
    g->place = b->fixed && own_cell ? IN_REGISTERS : IN_BUFFER;
  else if (b->fixed && own_cell && pm_gpu_queues_p(strategy))
    g->place = IN_REGISTERS;
  else if (pm_gpu_buffers_p(strategy))
    g->place = IN_BUFFER;
  g->buffer = array->field ? pm_ghost_loaded(b->program, &b->plan)
                           : pm_gpu_widen(pm_ghost_computed(b->program, &b->plan, 0), &g->reach);
  if (g->place == IN_BUFFER)
    b->work->shared_bytes += pm_gpu_span_cells(&g->buffer) * any->bytes;
  if (b->fixed && g->place != IN_MEMORY && (array->field ? array->live : g->place == IN_REGISTERS))
    b->kept_registers += b->cells * pm_gpu_words(any);
  /* A fixed region loads its fields, and what it keeps in registers, as part of the first step. */
  if (g->place == IN_BUFFER && g->load && (array->field ? array->live && !b->fixed : true)) {
    pm_gpu_passes passes = pm_gpu_passes_over(b->model, b->work, &g->buffer);
    b->copy_passes += passes.thread;
    pm_gpu_add_copy(b->arena, b->model, b->work,
                    pm_gpu_span_access(b->model, g->load_kernel, g->load, &g->buffer, passes.warps),
                    &g->buffer);
  }
}

/* Adds the stores of the field INDEX, if the next launch needs it. */
static void store_field(builder *b, uint32_t index, const pm_gpu_span *stored) {
  const pm_gpu_array *arrays = b->program->arrays.at;
  const usage *g = &b->usages[index];
  uint32_t next = arrays[index].next < b->program->arrays.count ? arrays[index].next : index;
  if (!arrays[index].field || !arrays[next].live || g->place == IN_MEMORY)
    return;
  /* Idle lanes write no sectors, but their warps are issued. */
  double passes = pm_gpu_passes_over(b->model, b->work, stored).warps;
  double full = pm_gpu_span_cells(stored) / b->model->gpu->warp_threads;
  pm_gpu_access access = pm_gpu_span_access(b->model, g->store ? g->store_kernel : g->load_kernel,
                                            g->store ? g->store : g->load, stored, full);
  if (!b->fixed)
    *PM_PUSH(b->arena, b->work->accesses) = pm_gpu_shared_access(b->model, access, &g->buffer);
  access.writes = true;
  *PM_PUSH(b->arena, b->work->accesses) = access;
  b->work->overhead_instructions += passes * PM_GPU_PASS_INSTRUCTIONS + (passes - full);
}

/* Adds REQUESTS of the load ACCESS from global memory, for the cells of REGION in STEP. */
static void load_region(builder *b, pm_gpu_access access, const pm_gpu_span *region, uint32_t step,
                        double requests) {
  const pm_gpu_reference *reference = pm_gpu_reference_of(b->model, &access);
  const pm_gpu_kernel *kernel = &b->program->kernels.at[access.kernel];
  pm_gpu_reach reach = pm_gpu_reach_of(b->model, access.kernel, reference);
  pm_gpu_span span = pm_gpu_widen(*region, &reach);
  /* Another step's part of the array lies beyond this one's cells. */
  span.start[kernel->axes - 1] +=
      step * ceil(kernel->extents[kernel->axes - 1] + span.cells[kernel->axes - 1]);
  /* All sweeps name one reference to the array, so that their cells count once. */
  const usage *g = &b->usages[reference->array];
  bool united = g->load && !g->scattered;
  pm_gpu_access placed = pm_gpu_span_access(b->model, united ? g->load_kernel : access.kernel,
                                            united ? g->load : reference, &span, requests);
  for (uint32_t axis = 0; axis < PM_GPU_AXES; axis++)
    placed.thread_stride_bytes[axis] = access.thread_stride_bytes[axis];
  placed.writes = access.writes;
  placed.renamed = true;
  placed.written_kernel = access.kernel;
  placed.written_reference = access.reference;
  *PM_PUSH(b->arena, b->work->accesses) = placed;
}

/* Adds ACCESS, which a block makes TIMES in all, over FIRST and smaller regions.  Returns how often
   it is from global memory. */
static double add_access(builder *b, pm_gpu_access access, const pm_gpu_span *first, double times) {
  const pm_gpu_reference *reference = pm_gpu_reference_of(b->model, &access);
  const pm_gpu_array *array = &b->program->arrays.at[reference->array];
  const usage *g = &b->usages[reference->array];
  if (g->place == IN_MEMORY) {
    uint32_t parts = array->per_step ? b->plan.depth : 1;
    for (uint32_t step = 0; step < parts; step++)
      load_region(b, access, first, step, access.requests * times / parts);
    return access.writes ? 0 : times;
  }
  /* What an earlier sweep has written is on the chip even in the first step. */
  bool fresh = g->store && g->store_kernel < access.kernel;
  bool from_memory = b->fixed && !access.writes && !fresh &&
                     (array->field ? array->live : g->place == IN_REGISTERS);
  /* Tiles reach beyond the grid, so each cell is under its own test and shares no global load. */
  double unshared = b->warps * b->cells * reference->weight *
                    b->model->kernels[access.kernel].runs[reference->loop];
  if (from_memory)
    load_region(b, access, first, 0, unshared);
  /* After an exchange of pointers, results go to the buffer of the array that loads them. */
  const usage *home =
      access.writes && array->next < b->program->arrays.count && g->place != IN_BUFFER
          ? &b->usages[array->next]
          : g;
  pm_gpu_reach reach = pm_gpu_reach_of(b->model, access.kernel, reference);
  bool kept = b->fixed && array->field && !access.writes && pm_gpu_along_p(&reach, PM_GPU_AXES);
  if (home->place == IN_BUFFER && !kept) {
    access.requests *= times - (from_memory || (b->fixed && access.writes));
    *PM_PUSH(b->arena, b->work->accesses) = pm_gpu_shared_access(b->model, access, &home->buffer);
  }
  return from_memory;
}

/* Adds all steps of the sweep KERNEL, and returns the cells that they compute. */
static double add_sweep(builder *b, uint32_t kernel) {
  pm_gpu_plan unit_plan = b->plan;
  unit_plan.storage = b->unit_storage;
  for (uint32_t axis = 0; !b->fixed && axis < PM_GPU_AXES; axis++)
    unit_plan.cells[axis] = 1;
  pm_gpu_work unit = pm_gpu_global_work(b->arena, b->model, kernel, &unit_plan);
  pm_gpu_work *work = b->work;
  pm_gpu_span first = {0};
  double times = 0; /* that the block does UNIT */
  double waits = 0; /* that its busiest thread does */
  double computed = 0;
  for (uint32_t step = 0; step < b->plan.depth; step++) {
    pm_gpu_span region = pm_ghost_computed(b->program, &b->plan, step);
    pm_gpu_passes passes = {1, b->warps};
    if (!b->fixed) {
      region = pm_gpu_widen(region, &b->margins[kernel]);
      passes = pm_gpu_passes_over(b->model, work, &region);
    }
    first = step ? first : region;
    times += passes.warps / b->warps;
    waits += passes.thread;
    computed += pm_gpu_span_cells(&region);
  }
  times = pm_max(times * b->step_share, b->fixed);
  waits = pm_max(waits * b->step_share, b->fixed);
  double from_memory = 0;
  PM_EACH(access, unit.accesses)
    from_memory = pm_max(from_memory, add_access(b, *access, &first, times));
  for (uint32_t type = 0; type < PM_GPU_TYPE_COUNT; type++)
    for (uint32_t kind = 0; kind < PM_GPU_OPERATION_COUNT; kind++)
      work->operations[type][kind] +=
          times * unit.operations[type][kind] -
          pm_max(times - 1, 0) * b->warps *
              b->program->kernels.at[kernel].invariant_operations[type][kind];
  double tests =
      CELL_TEST_INSTRUCTIONS * (b->fixed ? b->cells : b->program->kernels.at[kernel].axes);
  /* The sweeps of a fixed region share their cells, and so their coordinates and tests. */
  if (!b->fixed || kernel == b->main)
    work->overhead_instructions +=
        unit.overhead_instructions + times * b->warps * (PM_GPU_PASS_INSTRUCTIONS + tests);
  double memory_waits = waits * from_memory / times;
  work->round_trips += unit.round_trips * memory_waits;
  work->shared_round_trips += unit.round_trips * (waits - (b->fixed ? memory_waits : 0));
  work->chained_operations += unit.chained_operations * waits;
  b->needed_registers = pm_max(b->needed_registers, unit.needed_registers);
  b->spare_registers = pm_max(b->spare_registers, unit.spare_registers);
  return computed;
}

static const char *depth_problem(pm_arena *arena, const pm_gpu_program *program, uint32_t depth) {
  if (!program->is_stencil)
    return "a depth above 1 needs an iterative stencil";
  if (program->no_ghost_zones)
    return pm_format(arena, "the depth must be 1, since %s", program->no_ghost_zones);
  return depth > MAX_DEPTH ? pm_format(arena, "the depth is at most %d", MAX_DEPTH) : NULL;
}

const char *pm_gpu_ghost_work(pm_arena *arena, const pm_gpu_model *model, const pm_gpu_plan *plan,
                              pm_gpu_work *work) {
  const pm_gpu_program *program = model->program;
  const char *problem = depth_problem(arena, program, plan->depth);
  if (problem)
    return problem;
  builder b = {.arena = arena,
               .model = model,
               .program = program,
               .fixed = plan->ghost == PM_GPU_FIXED,
               .work = work};
  while (b.main + 1 < program->kernels.count && program->kernels.at[b.main].boundary)
    b.main++;
  b.plan = pm_gpu_fold_plan(plan, program->kernels.at[b.main].axes);
  b.warps = pm_gpu_warps(model->gpu, b.plan.block);
  b.cells = pm_gpu_threads(b.plan.cells);
  find_usages(&b);
  pm_gpu_span stored = stored_cells(&b);
  if (pm_min(stored.cells[0], pm_min(stored.cells[1], stored.cells[2])) < 1)
    return pm_format(arena, "at depth %u the halos leave nothing of the tile", plan->depth);
  lay_out_grid(&b, &stored);
  b.unit_storage = PM_NEW(arena, uint8_t, program->arrays.count);
  for (uint32_t i = 0; i < program->arrays.count; i++) {
    place_array(&b, i);
    b.unit_storage[i] = b.usages[i].place == IN_MEMORY ? PM_GPU_GLOBAL : PM_GPU_SHARED;
  }
  double sweeps = 0;
  for (uint32_t kernel = 0; kernel < program->kernels.count; kernel++)
    if (sweep_p(&b, kernel)) {
      work->redundancy += add_sweep(&b, kernel) / pm_gpu_span_cells(&stored) / plan->depth;
      sweeps++;
    }
  if (sweeps == 0)
    return "the stencil has no sweep over its whole grid";
  work->redundancy /= sweeps;
  for (uint32_t i = 0; i < program->arrays.count; i++)
    store_field(&b, i, &stored);
  work->round_trips += ceil(b.copy_passes / PM_GPU_COPIES_IN_FLIGHT);
  /* In a fixed region one buffer serves a field: all must have read it before any writes it. */
  double barriers = b.fixed ? pm_max(program->kernels.count, 2) : program->kernels.count;
  work->barriers = barriers * pm_max(plan->depth * b.step_share - b.fixed, 0) + (b.copy_passes > 0);
  pm_gpu_set_registers(model, plan, b.needed_registers + b.kept_registers + PM_GPU_BUFFER_REGISTERS,
                       b.spare_registers, work);
  return NULL;
}
