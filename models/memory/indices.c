/* Accesses through an index array.  By default they are local (irregular.c).  If the user says that
   an index leads at random within W bytes, a cache of C bytes misses a share 1 - C/W of them, each
   a whole line that is not prefetched.  With W = 128 MiB and a last cache of 32 MiB, each access
   loads 3/4 of 64 bytes from memory.  A list has no more lines than the nest has iterations.

   Recorded runs give the distribution of its reuse distances instead (recorded/observed.c).  Those
   count its own lines alone, so it gets its part of the cache: that of all the lines that an
   iteration brings in.

   Limits: these lines are not taken to push other data out.  They come on top of the stream that a
   local index would make, which adds an eighth for doubles. */
#include "memory/accesses.h"

#include "base/number.h"

#include <math.h>

/* Returns the first access of SHAPE that is to the same record as ACCESS, within so many BYTES. */
static const pm_access_shape *first_near(const pm_shape *shape, const pm_access_shape *access,
                                         double bytes) {
  double apart;
  const pm_access_shape *other = shape->accesses.at;
  while (other < access &&
         !(other->array == access->array &&
           pm_poly_apart_p(other->access->address, access->access->address, &apart) &&
           fabs(apart) < bytes))
    other++;
  return other;
}

/* Of the accesses to one record, only one is recorded. */
static const pm_locality *recorded_for(const pm_workload *workload, uint32_t loop,
                                       const pm_access_shape *access) {
  if (!pm_observed_of(&workload->shapes.binding, loop))
    return NULL;
  const pm_locality *own = pm_locality_of(&workload->shapes.binding, loop, access->access);
  double apart;
  PM_EACH(other, pm_shape_of(&workload->shapes, loop)->accesses)
    if (!own && other->array == access->array &&
        pm_poly_apart_p(other->access->address, access->access->address, &apart))
      own = pm_locality_of(&workload->shapes.binding, loop, other->access);
  return own;
}

static double iterations_of(const pm_shape *shape) {
  double iterations = 1;
  for (uint32_t level = 0; level < shape->levels; level++)
    iterations *= shape->trips[level];
  return iterations;
}

/* Returns whether it is known where ACCESS leads, and then sets *OUT.  The user goes first. */
static bool spread_of(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                      const pm_access_shape *access, pm_locality *out) {
  pm_levels levels = access->access->address->irregular | access->access->indirect;
  bool large = access->limit_bytes > machine->caches[0].size_bytes;
  bool indirect = large && levels & pm_own_levels(&workload->analysis->loops[loop]);
  double bytes = indirect ? pm_given_locality(&workload->shapes.binding, access) : NAN;
  if (bytes > 0 && pm_follows_pointers_p(workload->analysis, loop, access->access))
    bytes = fmin(bytes, iterations_of(pm_shape_of(&workload->shapes, loop)) * machine->line_bytes);
  const pm_locality *recorded = large && isnan(bytes) ? recorded_for(workload, loop, access) : NULL;
  *out = recorded ? *recorded : bytes > 0 ? pm_random_within(bytes) : (pm_locality){0};
  return !indirect || recorded || !isnan(bytes);
}

double pm_random_bytes(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                       const pm_access_shape *access) {
  pm_locality own;
  return !spread_of(machine, workload, loop, access, &own) ? NAN
         : own.jumps > 0                                   ? own.within[PM_REUSE_POINTS - 1]
                                                           : 0;
}

/* Returns the lines that an iteration of LOOP brings into a cache that keeps nothing. */
static double lines_of(const pm_machine *machine, const pm_workload *workload, uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  double lines = 0;
  pm_locality own;
  PM_EACH(access, shape->accesses)
    if (first_near(shape, access, machine->line_bytes) == access &&
        spread_of(machine, workload, loop, access, &own))
      lines += access->weight *
               pm_max(own.jumps,
                      pm_min(1, fabs(access->strides[shape->levels - 1]) / machine->line_bytes));
  return lines;
}

double pm_random_misses(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                        const pm_access_shape *access, uint32_t level) {
  pm_locality own;
  if (!spread_of(machine, workload, loop, access, &own) || !(own.jumps > 0))
    return 0;
  double part = own.statement ? access->weight * own.jumps / lines_of(machine, workload, loop) : 1;
  return pm_missed_share(&own, (part < 1 ? part : 1) *
                                   pm_edge_of(machine, level, pm_sharers(workload)).usable_bytes);
}

pm_page_misses pm_random_page_misses(const pm_machine *machine, const pm_locality *locality) {
  const pm_tlb *tlb = &machine->tlb;
  return tlb->page_bytes > 0
             ? (pm_page_misses){pm_missed_share(locality, tlb->entries * tlb->page_bytes),
                                pm_missed_share(locality, tlb->second_entries * tlb->page_bytes)}
             : (pm_page_misses){0};
}

pm_page_misses pm_indexed_page_misses(const pm_machine *machine, const pm_workload *workload,
                                      uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  pm_page_misses all = {0};
  pm_locality own;
  PM_EACH(access, shape->accesses)
    if ((workload->inputs.sizes.count || pm_observed_of(&workload->shapes.binding, loop)) &&
        spread_of(machine, workload, loop, access, &own) && own.jumps > 0 &&
        first_near(shape, access, machine->tlb.page_bytes) == access) {
      pm_page_misses misses = pm_random_page_misses(machine, &own);
      all = (pm_page_misses){all.first + access->weight * misses.first,
                             all.second + access->weight * misses.second};
    }
  return all;
}

pm_traffic pm_random_traffic(const pm_machine *machine, const pm_workload *workload,
                             uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  pm_misses misses = {0};
  PM_EACH(access, shape->accesses) {
    double window = pm_random_bytes(machine, workload, loop, access);
    bool loads = window > 0 && first_near(shape, access, machine->line_bytes) == access;
    for (uint32_t level = 0; window > 0 && level < pm_cache_count(machine); level++) {
      double bytes = pm_random_misses(machine, workload, loop, access, level) * access->weight *
                     machine->line_bytes;
      misses.at[level].load += loads ? bytes : 0;
      misses.at[level].scattered += loads ? bytes : 0;
      misses.at[level].streams += loads;
      misses.at[level].store += access->access->write ? bytes : 0;
    }
  }
  return pm_traffic_from(&misses, machine);
}

/* Returns the lines that ACCESS, of LOOP, waits for because cache LEVEL lacks them; infinity if
   they are all that the stream of a local index or of a list would bring in. */
static double awaited_lines(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                            const pm_access_shape *access, uint32_t level) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  uint32_t last = shape->levels - 1;
  pm_locality own;
  if (access->limit_bytes <= pm_edge_of(machine, level, pm_sharers(workload)).usable_bytes)
    return 0;
  if (spread_of(machine, workload, loop, access, &own))
    return access->weight * pm_random_misses(machine, workload, loop, access, level);
  bool revisits = last && access->strides[last - 1] == access->strides[last];
  return revisits ? access->access->bytes / pm_max(1, shape->own_trips) / machine->line_bytes
                  : INFINITY;
}

pm_chase pm_chase_of(const pm_machine *machine, const pm_workload *workload, uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  pm_chase chase = {0};
  PM_EACH(access, shape->accesses) {
    if (access->access->write || !(access->access->address->irregular >> (shape->levels - 1) & 1) ||
        first_near(shape, access, machine->line_bytes) != access)
      continue;
    for (uint32_t level = 0; level < pm_cache_count(machine); level++)
      chase.lines[level] += awaited_lines(machine, workload, loop, access, level);
  }
  return chase;
}
