/* non-temporal-stores: writes the arrays that a nest only fills past the caches, so that their
   lines are not loaded first.  A copy then moves 16 bytes for each double in place of 24.

   A row that is not known to follow on the last shares its first and last lines with ordinary
   stores.  Each of those is written in part and then fetched.  A row was measured to lose a quarter
   of memory's latency by that on a Zen 5, and nearly two latencies on a Zen 3: 2 * 400 / 256 = 3
   cycles for each of 256 doubles, more than they gain.

   Limits: x86 only, since Arm's instructions are hints and its server cores avoid the loads by
   themselves.  The stores must fill whole lines, few at a time: a part of a line goes to memory
   at the cost of a whole one. */
#include "advice/change/subject.h"

#include <math.h>

enum { LEAST_RUN_LINES = 16, LEAST_ELEMENT_BYTES = 4 };
static const double likely_latencies = 0.5, most_latencies = 2; /* that the ends of a row take */

static bool only_access_p(const pm_subject *subject, const pm_access_shape *store) {
  for (uint32_t loop = 0; loop < subject->nest->loops.count; loop++)
    PM_EACH(access, pm_shape_of(&subject->workload->shapes, loop)->accesses)
      if (access->array == store->array && access->access != store->access)
        return false;
  return true;
}

static bool fills_lines_p(const pm_subject *subject, const pm_access_shape *store) {
  const pm_access *access = store->access;
  return access->write && !access->nontemporal &&
         !(subject->nest->nodes.at[access->node].flags & PM_NODE_VOLATILE) && store->weight >= 1 &&
         !access->address->irregular && fabs(store->strides[subject->level]) == access->bytes &&
         (access->bytes >= LEAST_ELEMENT_BYTES || subject->code->main->lanes > 1) &&
         (subject->committed || subject->shape->trips[subject->level] * access->bytes >=
                                    LEAST_RUN_LINES * subject->machine->line_bytes);
}

/* Returns the runs of adjoining elements that STORE starts in an iteration. */
static double runs_of(const pm_subject *subject, const pm_access_shape *store) {
  const pm_shape *shape = subject->shape;
  pm_levels unknown = store->guessed | store->access->indirect;
  double run = shape->trips[subject->level];
  for (uint32_t level = subject->level;
       level-- > 0 && !(unknown >> level & 1) &&
       store->strides[level] == run * store->strides[subject->level];)
    run *= shape->trips[level];
  return 1 / run;
}

static const char *intrinsic_for(const pm_nest *nest, const pm_access *store) {
  pm_type type = nest->nodes.at[store->node].type;
  return PM_TYPE_KIND(type) != PM_FLOAT         ? "_mm_stream_si128"
         : PM_TYPE_BYTES(type) == sizeof(float) ? "_mm_stream_ps"
                                                : "_mm_stream_pd";
}

void pm_propose_nontemporal(const pm_subject *subject, pm_proposal *out) {
  if (!pm_x86_p(subject->machine) || !pm_waits_for_data_p(subject) || subject->code->library ||
      !(subject->committed ||
        subject->timing.traffic.store[pm_cache_count(subject->machine) - 1] > 0))
    return;
  pm_variant *variant = NULL;
  pm_shape *shape = NULL;
  pm_strings names = {0};
  const char *intrinsic = NULL;
  double runs = 0;
  for (uint32_t i = 0; i < subject->shape->accesses.count; i++) {
    const pm_access_shape *store = &subject->shape->accesses.at[i];
    if (!fills_lines_p(subject, store) || !only_access_p(subject, store))
      continue;
    if (names.count >= subject->machine->streaming_stores)
      return;
    if (!variant) {
      variant = pm_vary(subject->arena, subject->timed, subject->loop);
      shape = pm_edit_shape(variant, subject->loop);
    }
    pm_access *streamed = PM_NEW(subject->arena, pm_access, 1);
    *streamed = *store->access;
    streamed->nontemporal = true;
    shape->accesses.at[i].access = streamed;
    pm_add_array_name(subject->arena, &names, streamed->array);
    intrinsic = intrinsic_for(subject->nest, streamed);
    runs += runs_of(subject, store);
  }
  if (!variant)
    return;
  const char *list = pm_name_list(subject->arena, &names);
  double cycles = pm_variant_cycles(variant);
  double waits = runs * pm_cycles(subject->machine, subject->machine->memory_latency) /
                 subject->workload->cores;
  out->speedup = subject->cycles / (cycles + likely_latencies * waits);
  out->least = subject->cycles / (cycles + most_latencies * waits);
  out->after = variant;
  out->action = pm_format(subject->arena, "write %s with non-temporal stores, such as %s%s", list,
                          intrinsic, subject->nest->fortran ? " in a C routine" : "");
  if (subject->prediction->assumptions & PM_ASSUMES_LARGE)
    *PM_PUSH(subject->arena, out->conditions) = "the data is too large to stay in the caches";
}
