/* What a long stride costs beyond its lines.

   The TLBs are caches whose lines are pages, so the working-set model of traffic.c gives their
   misses too.  A column of 3000 rows, each longer than a page, needs 3000 entries; a second level
   of 2048 then misses at every load.  A dense stream misses once a page, which its measured
   bandwidth already includes.

   A set of L1 is refilled one line at a time.  A stride that visits s sets adds 1/s of the time
   for one set to each miss: on a Zen 3, updates 1024, 2048 and 4096 bytes apart visit 4, 2 and 1
   sets, and were measured at 10, 23 and 40 cycles.  Nothing queues if those sets hold all the
   misses that the scheduler does.  A stride that is 4 bytes off a multiple of the way stays in one
   set for 16 accesses, of which those beyond the ways queue. */
#include "memory/accesses.h"

#include "base/number.h"
#include "ir/copy.h"

#include <math.h>

enum { LONG_STRIDE_LINES = 2 };

/* Returns the stride of ACCESS in the machine loop of LOOP if it is long, else 0. */
static double long_stride(const pm_workload *workload, const pm_access_shape *access,
                          uint32_t loop) {
  double stride = fabs(access->strides[pm_running_level(workload, loop)]);
  return stride >= LONG_STRIDE_LINES * workload->shapes.line_bytes ? stride : 0;
}

static bool long_stride_p(const pm_workload *workload, uint32_t loop) {
  PM_EACH(access, pm_shape_of(&workload->shapes, loop)->accesses)
    if (long_stride(workload, access, loop) > 0)
      return true;
  return false;
}

/* Returns the share of the time for one set that each miss along STRIDE waits. */
static double queued_share(const pm_machine *machine, double stride) {
  double ways = machine->caches[0].ways, way_bytes = machine->caches[0].size_bytes / ways;
  double grain = pm_common_divisor(way_bytes, stride);
  if (grain > machine->line_bytes)
    return machine->scheduler == 0 || way_bytes / grain * ways < machine->scheduler
               ? grain / way_bytes
               : 0;
  return pm_max(0, 1 - ways * fabs(remainder(stride, way_bytes)) / machine->line_bytes);
}

double pm_same_set_cycles(const pm_machine *machine, const pm_workload *workload, uint32_t loop) {
  double cycles[2] = {0};
  double counts[2] = {0};
  PM_EACH(access, pm_shape_of(&workload->shapes, loop)->accesses) {
    double stride = long_stride(workload, access, loop);
    bool write = access->access->write;
    /* An assumed stride is a power of two only by chance. */
    bool known = stride > 0 && !(access->guessed >> pm_running_level(workload, loop) & 1);
    counts[write] += stride > 0;
    if (known)
      cycles[write] += queued_share(machine, stride) *
                       pm_cycles(machine, write ? machine->same_set_store : machine->same_set_load);
  }
  /* A line that is written is taken to be one of those that are read. */
  double read_only = counts[0] > counts[1] ? 1 - counts[1] / counts[0] : 0;
  return (cycles[1] + read_only * cycles[0]) / pm_max(1, pm_max(counts[0], counts[1]));
}

double pm_regular_run(const pm_workload *workload, uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  uint32_t level = pm_running_level(workload, loop);
  if (workload->analysis->loops[loop].end != loop + 1)
    return 0;
  PM_EACH(access, shape->accesses)
    if (access->access->address->irregular || access->access->indirect >> level & 1)
      return 0;
  if (shape->block[level] > 0)
    return pm_min(shape->block[level], shape->trips[level]);
  bool along_rows = level && !long_stride_p(workload, loop);
  PM_EACH(access, shape->accesses)
    along_rows &= !access->access->indirect;
  return shape->trips[level] * (along_rows ? shape->trips[level - 1] : 1);
}

/* Whether SHAPE, which may be NULL, is the same whatever the size of a line. */
static bool regular_p(const pm_shape *shape) {
  for (uint32_t i = 0; shape && i < shape->accesses.count; i++)
    if (shape->accesses.at[i].access->address->irregular)
      return false;
  return true;
}

pm_page_misses pm_page_misses_of(pm_arena *arena, const pm_machine *machine,
                                 const pm_workload *workload, uint32_t loop) {
  const pm_tlb *tlb = &machine->tlb;
  if (tlb->page_bytes == 0 || !long_stride_p(workload, loop))
    return (pm_page_misses){0};
  double spread = pm_max(1, tlb->second_spread);
  pm_machine paged = {
      .line_bytes = tlb->page_bytes,
      .caches = {
          {.size_bytes = tlb->entries * tlb->page_bytes, .ways = tlb->entries, .shared_by = 1},
          {.size_bytes = tlb->second_entries * tlb->page_bytes,
           .usable_bytes = tlb->second_entries * tlb->page_bytes / spread,
           .exceeded_bytes = tlb->second_entries * tlb->page_bytes * spread,
           .ways = tlb->second_entries,
           .shared_by = 1}}};
  pm_inputs inputs = {.start = workload->inputs.start, .placement = PM_PLACEMENT_STAGGERED};
  pm_shapes pages = workload->shapes;
  const pm_shape **by_loop =
      pm_duplicate(arena, pages.by_loop, workload->nest->loops.count, sizeof(pm_shape *));
  pages.by_loop = by_loop;
  pages.line_bytes = tlb->page_bytes;
  uint32_t at, end;
  for (pm_near_loops(workload->analysis, loop, &at, &end); at < end; at++)
    if (!regular_p(by_loop[at]))
      by_loop[at] = pm_make_shape(arena, &pages.binding, pages.line_bytes, at);
  pm_layout layout =
      pm_lay_out(arena, &pages, loop,
                 (pm_layout_options){.top = workload->inputs.top, .cores = workload->cores});
  pm_traffic traffic = pm_traffic_of(arena, &layout, &paged, &inputs, workload->cores);
  return (pm_page_misses){traffic.load[0] / tlb->page_bytes, traffic.load[1] / tlb->page_bytes};
}
