/* Accesses through an index array.  By default they are local (irregular.c).  If the user says that
   an index leads at random within W bytes, a cache of C bytes misses a share 1 - C/W of them, each
   a whole line that is not prefetched.  With W = 128 MiB and a last cache of 32 MiB, each access
   loads 3/4 of 64 bytes from memory.

   Limit: these lines are not taken to push other data out. */
#include "memory/accesses.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { MAX_SEARCHED = 32 }; /* nodes of an address, in search of its index */

typedef struct search {
  const pm_analysis *analysis;
  const pm_size_input *array;
  int budget;
} search;

static bool loads_from_p(const search *s, pm_ref ref) {
  int loop = pm_loop_of(s->analysis, ref);
  if (loop >= 0)
    PM_EACH(access, s->analysis->loops[loop].accesses)
      if (access->node == ref)
        return pm_input_names_symbol_p(s->array, s->analysis->nest, access->array);
  return false;
}

static bool uses_index_p(search *s, pm_ref ref) {
  const pm_node *node = &s->analysis->nest->nodes.at[ref];
  if (!ref || node->op == PM_OP_PHI || --s->budget < 0)
    return false;
  if (node->op == PM_OP_LOAD)
    return loads_from_p(s, ref);
  return uses_index_p(s, node->b) || uses_index_p(s, node->a) || uses_index_p(s, node->c);
}

/* Returns the bytes within which the user says that ACCESS leads at random: 0 if local, or NaN. */
static double locality_of(const pm_workload *workload, const pm_access_shape *access) {
  double bytes = NAN;
  PM_EACH(input, workload->inputs.sizes) {
    if (!pm_starts_with(input->symbol, PM_LOCALITY))
      continue;
    pm_size_input array = *input;
    array.symbol += strlen(PM_LOCALITY);
    search s = {workload->analysis, &array, MAX_SEARCHED};
    if (pm_input_names_symbol_p(&array, workload->nest, access->access->array) ||
        uses_index_p(&s, workload->nest->nodes.at[access->access->node].a))
      bytes = pm_min(pm_max(0, input->value), access->limit_bytes);
  }
  return bytes;
}

double pm_random_bytes(const pm_machine *machine, const pm_workload *workload, uint32_t loop,
                       const pm_access_shape *access) {
  pm_levels levels = access->access->address->irregular | access->access->indirect;
  bool indirect = levels & pm_own_levels(&workload->analysis->loops[loop]) &&
                  access->limit_bytes > machine->caches[0].size_bytes;
  return indirect ? locality_of(workload, access) : 0;
}

/* Whether an access before ACCESS is to the same element, or to another member of it. */
static bool shares_line_p(const pm_machine *machine, const pm_shape *shape,
                          const pm_access_shape *access) {
  double apart;
  for (const pm_access_shape *other = shape->accesses.at; other < access; other++)
    if (other->array == access->array &&
        pm_poly_apart_p(other->access->address, access->access->address, &apart) &&
        fabs(apart) < machine->line_bytes)
      return true;
  return false;
}

pm_traffic pm_random_traffic(const pm_machine *machine, const pm_workload *workload,
                             uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  pm_misses misses = {0};
  PM_EACH(access, shape->accesses) {
    double window = pm_random_bytes(machine, workload, loop, access);
    bool loads = window > 0 && !shares_line_p(machine, shape, access);
    for (uint32_t level = 0; window > 0 && level < pm_cache_count(machine); level++) {
      double kept =
          pm_min(1, pm_edge_of(machine, level, pm_sharers(workload)).usable_bytes / window);
      double bytes = (1 - kept) * access->weight * machine->line_bytes;
      misses.at[level].load += loads ? bytes : 0;
      misses.at[level].scattered += loads ? bytes : 0;
      misses.at[level].streams += loads;
      misses.at[level].store += access->access->write ? bytes : 0;
    }
  }
  return pm_traffic_from(&misses, machine);
}

double pm_chased_lines(const pm_workload *workload, uint32_t loop) {
  const pm_shape *shape = pm_shape_of(&workload->shapes, loop);
  uint32_t last = shape->levels - 1;
  double bytes = 0;
  PM_EACH(access, shape->accesses) {
    if (access->access->write || !(access->access->address->irregular >> last & 1))
      continue;
    if (!last || access->strides[last - 1] != access->strides[last] ||
        locality_of(workload, access) > 0)
      return 0;
    bytes += access->access->bytes;
  }
  return bytes / pm_max(1, shape->own_trips) / workload->shapes.line_bytes;
}
