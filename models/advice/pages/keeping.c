/* keep-allocation: a block that each iteration allocates and frees is allocated once.

       gain = faults of the run - faults without those blocks - their first use
              + calls to the allocator + copies out of temporaries - clearing what calloc gave

   100 steps that each fill 40 MB from malloc have 976,600 faults, and then 9,766.  At 1 us for a
   fault and its release, that gains 0.97 s.  If the block came from calloc and is cleared at
   10 GB/s, it gains 0.57 s.

   New memory has no defined contents, so any old ones will do.  A constructor's work stays.

   Limit: the blocks of two functions that took turns in the same memory now need twice the cache.
 */
#include "advice/pages/keeping.h"

#include "advice/change/subject.h"
#include "base/number.h"
#include "program/link/names.h"

#include <math.h>

static const pm_object *object_of(const pm_timer *timer, const pm_scratch_block *block) {
  return &timer->trace->objects.at[block->made->library->object];
}

static bool temporary_p(const pm_timer *timer, const pm_scratch_owner *owner,
                        const pm_scratch_block *block) {
  return pm_fortran_file_p(owner->scope->file) && block->function && !object_of(timer, block)->name;
}

static double fault_seconds(const pm_machine *machine, double bytes) {
  return ceil(bytes / machine->base_page_bytes) *
         (pm_duration_seconds(machine, machine->system.page_fault) +
          pm_duration_seconds(machine, machine->system.page_release));
}

static double clearing_seconds(pm_timer *timer, const pm_scratch_block *block) {
  pm_library_call call = {"memset", .bytes = object_of(timer, block)->block_bytes};
  pm_library_use use = {PM_LEVEL_BY_SIZE, block->threaded ? timer->threads : 1};
  return pm_cost_of_call(&timer->libraries, &call, use).cycles / timer->machine->clock_hertz;
}

pm_keeping pm_keeping_of(pm_arena *arena, pm_timer *timer, const pm_scratch_owner *owner) {
  pm_keeping keeping = {.owner = owner};
  PM_KEYED(double) largest = {0}; /* by site */
  PM_EACH(block, owner->blocks) {
    const pm_object *object = object_of(timer, block);
    double runs = pm_action_runs(timer, block->made);
    keeping.saved += runs * pm_action_seconds(timer, block->made) +
                     pm_action_runs(timer, block->freed) * pm_action_seconds(timer, block->freed);
    if (block->made->flags & PM_ACTION_ZEROES)
      keeping.saved -= runs * clearing_seconds(timer, block);
    if (temporary_p(timer, owner, block))
      keeping.saved += pm_copy_back_of(timer, block).seconds;
    /* A read may come before the write, and has a fault of its own. */
    keeping.most_faults += 2 * runs * fault_seconds(timer->machine, object->block_bytes);
    double *bytes = PM_FIND(largest, block->site);
    bytes = bytes ? bytes : PM_INSERT(arena, largest, block->site);
    *bytes = pm_max(*bytes, object->bytes);
  }
  PM_EACH(bytes, largest)
    keeping.first_use += fault_seconds(timer->machine, *bytes);
  return keeping;
}

pm_trace pm_without_scratch(pm_arena *arena, const pm_trace *trace, const pm_scratch_owner *owner) {
  pm_trace changed = *trace;
  changed.objects.at = PM_DUPLICATE(arena, trace->objects.at, trace->objects.count);
  PM_EACH(block, owner->blocks)
    changed.objects.at[block->made->library->object] =
        (pm_object){PM_OBJECT_STATIC, .bytes = NAN, .block_bytes = NAN};
  return changed;
}

/* The blocks of an owner, by what is to be done with them. */
typedef struct lists {
  pm_strings named, cleared, unproved;
  pm_strings held, direct, exchanged; /* the lines of temporaries */
  pm_strings direct_targets, exchanged_targets;
  bool constructed, threaded;
} lists;

static void list_temporary(pm_arena *arena, const pm_timer *timer, const pm_scratch_block *block,
                           lists *all) {
  pm_copy_back copy = pm_copy_back_of(timer, block);
  pm_add_name(arena,
              !copy.target    ? &all->held
              : copy.overlaps ? &all->exchanged
                              : &all->direct,
              pm_format(arena, "%u", block->line));
  if (copy.target)
    pm_add_array_name(arena, copy.overlaps ? &all->exchanged_targets : &all->direct_targets,
                      timer->trace->objects.at[copy.target].name);
}

static lists list_blocks(pm_arena *arena, const pm_timer *timer, const pm_scratch_owner *owner) {
  lists all = {0};
  pm_map sites = {0};
  PM_EACH(block, owner->blocks) {
    if (!pm_map_add(arena, &sites, block->site))
      continue;
    all.threaded |= block->threaded;
    if (temporary_p(timer, owner, block)) {
      list_temporary(arena, timer, block, &all);
      continue;
    }
    /* The name in a wrapper is not the owner's. */
    const char *name = block->function ? object_of(timer, block)->name : NULL;
    name = name ? name : pm_format(arena, "the block of line %u", block->line);
    pm_add_name(arena, &all.named, name);
    if (block->made->flags & PM_ACTION_ZEROES)
      pm_add_name(arena, &all.cleared, name);
    all.constructed |= pm_starts_with(block->made->library->name, "_Zn");
    if (!pm_always_freed_p(arena, block))
      pm_add_name(arena, &all.unproved, name);
  }
  return all;
}

static const char *lines_in(pm_arena *arena, const pm_strings *lines) {
  return pm_format(arena, "line%s %s", lines->count > 1 ? "s" : "", pm_name_list(arena, lines));
}

pm_run_change pm_keeping_change(pm_arena *arena, const pm_timer *timer,
                                const pm_scratch_owner *owner) {
  const pm_scope *scope = owner->scope;
  pm_run_change change = {PM_ADVICE_KEEP, .place = {scope->file, UINT32_MAX, 0, scope->function,
                                                    .module = scope->module}};
  PM_EACH(block, owner->blocks)
    change.place.line = block->line < change.place.line ? block->line : change.place.line;
  lists all = list_blocks(arena, timer, owner);
  const char *once =
      pm_format(arena, "once%s, before the loop at %s%u", all.threaded ? " for each thread" : "",
                pm_equal(owner->loop_file, scope->file)
                    ? "line "
                    : pm_format(arena, "%s:", pm_base_name(owner->loop_file)),
                owner->loop_line);
  pm_strings parts = {0};
  if (all.named.count)
    PM_PUSH_FORMAT(arena, parts, "allocate %s %s, at the largest size, and free %s after it%s%s",
                   pm_name_list(arena, &all.named), once, all.named.count > 1 ? "them" : "it",
                   all.cleared.count ? pm_format(arena, "; clear %s where calloc is now",
                                                 pm_name_list(arena, &all.cleared))
                                     : "",
                   all.constructed ? "; what a constructor fills, fill again, as with assign" : "");
  if (all.held.count)
    PM_PUSH_FORMAT(
        arena, parts,
        "put what gfortran keeps in a temporary at %s into an array that is allocated %s",
        lines_in(arena, &all.held), once);
  if (all.direct.count) {
    PM_PUSH_FORMAT(arena, parts, "assign with a DO loop at %s, which needs no temporary",
                   lines_in(arena, &all.direct));
    PM_PUSH_FORMAT(arena, change.conditions, "the right side does not read %s",
                   pm_name_list(arena, &all.direct_targets));
  }
  if (all.exchanged.count) {
    const char *targets = pm_name_list(arena, &all.exchanged_targets);
    PM_PUSH_FORMAT(arena, parts,
                   "in place of the temporary at %s, assign to a second array like %s that is "
                   "allocated %s, copy the other elements, and let the two change places",
                   lines_in(arena, &all.exchanged), targets, once);
    PM_PUSH_FORMAT(arena, change.conditions, "all that uses %s can be given the other array",
                   targets);
  }
  if (all.unproved.count)
    PM_PUSH_FORMAT(arena, change.conditions, "no iteration leaves %s to a later one",
                   pm_name_list(arena, &all.unproved));
  change.action = pm_join(arena, parts, "; ");
  return change;
}
