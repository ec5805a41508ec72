/* A vector of V bytes that is not aligned to V crosses the end of a line once in line/V accesses,
   and each crossing takes L1 a second access.  Whether a reference is aligned follows from its
   offset, the strides of the loops around it, and the placement of its array: blocks from malloc
   start 16 bytes into a line.

   With 32-byte vectors of doubles and aligned arrays, a[i + 1] splits every other load, and
   a[j * n + i] does so in three rows of four if n is odd.

   L1 takes two stores in a cycle only if they go to one line.  A pass that writes to three arrays
   in turn takes three times `line_store`.

   Limits: GCC is taken not to peel for alignment, and spills are counted with the references. */
#include "memory/accesses.h"

#include "base/number.h"

#include <math.h>

/* Returns the share of the runs of LEVEL in which ACCESS is not aligned to WIDTH. */
static double misaligned_share(pm_placement placement, const pm_shape *shape,
                               const pm_access_shape *access, uint32_t level, double width) {
  double start = pm_shape_start(shape, access);
  double grain = width;
  for (uint32_t other = 0; other < shape->levels; other++)
    if (other != level && shape->trips[other] > 1)
      grain = pm_common_divisor(grain, fabs(access->strides[other]));
  if (access->strides[level] < 0) /* the vector ends at the element */
    start += access->access->bytes;
  if (placement == PM_PLACEMENT_HEAP && access->access->object_bytes == 0)
    start += PM_MALLOC_ALIGNMENT;
  return fmod(start, grain) == 0 ? 1 - grain / width : 1;
}

static bool follows_store_p(const pm_shape *shape, const pm_access_shape *store,
                            double line_bytes) {
  double apart;
  for (const pm_access_shape *other = store; other-- > shape->accesses.at;)
    if (other->access->write && other->array == store->array &&
        pm_poly_apart_p(other->access->address, store->access->address, &apart) &&
        fabs(apart) < line_bytes)
      return true;
  return false;
}

/* Returns how often in an iteration the stores go on to another line. */
static double lines_stored(const pm_shape *shape, uint32_t level, double line_bytes,
                           double iterations_per_pass) {
  double streams = 0, in_turn = 0, alone = 0;
  PM_EACH(access, shape->accesses) {
    double stride = fabs(access->strides[level]);
    if (!access->access->write || stride == 0 || follows_store_p(shape, access, line_bytes))
      continue;
    streams += access->weight;
    alone += access->weight * pm_min(1, stride / line_bytes);
    in_turn += access->weight * pm_max(1 / iterations_per_pass, pm_min(1, stride / line_bytes));
  }
  return streams > 1 ? in_turn : alone;
}

pm_splits pm_splits_of(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                       const pm_code *code) {
  const pm_core_time *core = &code->core;
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  uint32_t level = pm_running_level(workload, loop);
  pm_splits splits = {0};
  if (core->stores > 0 && !code->library && pm_cycles(machine, machine->line_store) > 0)
    splits.lines_stored =
        pm_smt(machine) * pm_cycles(machine, machine->line_store) *
        lines_stored(shape, level, machine->line_bytes, code->iterations_per_pass);
  if (!core->vector_bytes)
    return splits;
  double all[2] = {0};
  double misaligned[2] = {0};
  PM_EACH(access, shape->accesses) {
    if (access->strides[level] == 0 || fabs(access->strides[level]) > machine->line_bytes)
      continue;
    /* The members of a record are loaded together, from its start. */
    pm_access_shape whole = *access;
    if (fabs(access->strides[level]) > access->access->bytes)
      whole.centre -= fmod(access->centre, fabs(access->strides[level]));
    all[access->access->write]++;
    misaligned[access->access->write] +=
        misaligned_share(workload->inputs.placement, shape, &whole, level, core->vector_bytes);
  }
  double load_lines = core->vector_load_bytes / machine->line_bytes;
  double store_lines = core->vector_store_bytes / machine->line_bytes;
  return (pm_splits){
      load_lines * misaligned[0] / pm_max(1, all[0]) * pm_cycles(machine, machine->split_load),
      store_lines * misaligned[1] / pm_max(1, all[1]) * pm_cycles(machine, machine->split_store),
      misaligned[1] / pm_max(1, all[1]), splits.lines_stored};
}
