/* Runs the interpreter over a program: its constructors, and then its entry.  A second run is
   needed if a default has proved to be no usable value, or if a given size names no parameter and
   is to stand for what is unknown under that name. */
#include "program/count/counter.h"

#include <string.h>

enum { MAX_RUNS = 4 };

static pm_trace run(pm_arena *arena, pm_linkage *linkage, const pm_linked *entry,
                    const pm_size_inputs *sizes, uint32_t ranks, pm_lessons *lessons) {
  pm_arena work = pm_arena_scratch(arena);
  pm_action *first = NULL;
  pm_value result;
  pm_counter *c = PM_NEW(&work, pm_counter, 1);
  *c = (pm_counter){arena,
                    &work,
                    linkage,
                    sizes,
                    ranks ? ranks : 1,
                    lessons,
                    .used = PM_NEW(arena, bool, sizes->count),
                    .writer.arena = &work,
                    .functions = PM_NEW(&work, pm_callee_state, linkage->stored.count),
                    .aside_fuel = PM_ASIDE_FUEL,
                    .path = &(pm_path){.weight = 1},
                    .tail = &first};
  pm_start_value_tables(&c->tables, arena);
  pm_new_object(c, (pm_object){PM_OBJECT_STATIC, .bytes = NAN});
  PM_EACH(number, linkage->constructors)
    if (pm_usable(linkage, &linkage->functions[*number]) && *number != entry->number)
      pm_call_function(c, &linkage->functions[*number], &(pm_call){0}, &result);
  c->path->weight = 1;
  c->statement = 0;
  pm_call_function(c, &linkage->functions[entry->number], &(pm_call){0}, &result);
  c->trace.actions = first;
  c->trace.used = c->used;
  pm_finish_gaps(c);
  pm_trace trace = c->trace;
  pm_arena_release(&work);
  return trace;
}

pm_trace pm_count_program(pm_arena *arena, pm_linkage *linkage, const pm_linked *entry,
                          const pm_size_inputs *sizes, uint32_t ranks) {
  pm_lessons lessons = {0};
  for (int runs = 1;; runs++) {
    uint32_t rejected = lessons.no_default.count;
    pm_trace trace = run(arena, linkage, entry, sizes, ranks, &lessons);
    bool again = lessons.no_default.count > rejected;
    bool *loose =
        again || lessons.loose || !trace.gaps.count ? NULL : PM_NEW(arena, bool, sizes->count);
    for (uint32_t i = 0; loose && i < sizes->count; i++)
      again |= loose[i] = !trace.used[i] && !strchr(sizes->at[i].symbol, '@');
    if (!again || runs == MAX_RUNS || trace.cut_short)
      return trace;
    lessons.loose = loose ? loose : lessons.loose;
  }
}
