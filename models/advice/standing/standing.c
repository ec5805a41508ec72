/* Advice is a ratio of two predictions, so none is tried where the first is a lower bound or a wild
   guess.  The user is told which, and what would lift that. */
#include "advice/standing/standing.h"

#include "base/number.h"
#include "result/advice_ids.h"

#include <string.h>

/* A loop with fewer iterations in a run of its nest is a remainder, or all set-up. */
enum { LEAST_ITERATIONS = 32 };

/* Returns an access of LOOP through indices, or NULL.  A table of rows is no such thing. */
static const pm_access *scattered_access(const pm_workload *w, uint32_t loop) {
  uint32_t level = pm_running_level(w, loop);
  PM_EACH(shape, pm_shape_of(&w->shapes, loop)->accesses) {
    const pm_access *access = shape->access;
    if (access->address->irregular ||
        (access->indirect >> level & 1 && !(access->address->varies & ~access->indirect)))
      return access;
  }
  return NULL;
}

/* Returns the place of LOOP, or of the nearest loop around it whose trip count is a guess. */
static const pm_place *uncounted_place(const pm_workload *w, uint32_t loop) {
  for (int at = (int)loop; at >= 0; at = w->analysis->loops[at].parent)
    if (w->sizes.trips[at].origin == PM_ASSUMED)
      return &w->nest->loops.at[at].place;
  return &w->nest->loops.at[loop].place;
}

const char *pm_why_untried(const pm_standing_loop *subject, const pm_prediction *prediction) {
  pm_arena *arena = subject->arena;
  const pm_workload *w = &subject->timed->workload;
  const char *reason = prediction->reason;
  if (prediction->status != PM_MODELLED) {
    const char *cost = strstr(reason, ", whose cost");
    return pm_format(arena, "%.*s, and a change is priced only on code that is all in the loop%s",
                     (int)(cost ? (size_t)(cost - reason) : strlen(reason)), reason,
                     pm_starts_with(reason, "it calls")
                         ? "; let GCC inline the callee, or look at the loops in that"
                         : "");
  }
  if (prediction->assumptions & PM_ASSUMES_FOREIGN_CODE)
    return "the machine lacks some of its instructions; compile for it, or name another";
  if (prediction->assumptions & PM_ASSUMES_TRIP_COUNT && !prediction->warns) {
    const pm_place *place = uncounted_place(w, subject->loop);
    return pm_format(arena,
                     "a trip count is a guess; give the size " PM_TRIPS "%s:%u=N, or record a run",
                     pm_base_name(place->file), place->line);
  }
  double iterations = subject->timed->loops[subject->loop].iterations;
  if (!(iterations >= LEAST_ITERATIONS))
    return pm_format(arena, "it has only %s iterations in a run of its nest",
                     pm_show_number(arena, iterations));
  const pm_access *access = prediction->assumptions & PM_ASSUMES_LOCAL_INDICES
                                ? scattered_access(w, subject->loop)
                                : NULL;
  if (access && access->array && *access->array)
    return pm_format(arena,
                     "it is not known where the indices into %s lead; give the size " PM_LOCALITY
                     "%s=local or =random, or record a run",
                     access->array, access->array);
  return access ? "it is not known where its indices lead; record a run" : NULL;
}

static const char *why_unasked(const pm_standing_loop *subject) {
  const pm_workload *w = &subject->timed->workload;
  if (w->nest->loops.at[subject->loop].flags & PM_LOOP_IGNORED)
    return "a pragma silences this loop";
  return ~w->inputs.no_advice & ((1U << PM_ADVICE_IDS) - 1) ? NULL
                                                            : "no-advice turns all kinds off";
}

pm_standing pm_standing_of(const pm_standing_loop *subject, const pm_prediction *prediction) {
  const pm_timed_loop *own = &subject->timed->loops[subject->loop];
  if (prediction->status == PM_SKIPPED || own->has_inner || own->carrier < 0)
    return (pm_standing){0};
  pm_standing standing = {pm_why_scalar(subject), .untried = why_unasked(subject)};
  standing.silenced = standing.untried;
  if (!standing.untried && own->carrier != (int)subject->loop)
    standing.untried =
        pm_format(subject->arena, "it is unrolled into the loop at line %u; ask about that one",
                  subject->timed->workload.nest->loops.at[own->carrier].place.line);
  if (!standing.untried)
    standing.untried = pm_why_untried(subject, prediction);
  uint32_t assumed = prediction->assumptions;
  if (prediction->status == PM_MODELLED && !(assumed & PM_ASSUMES_FOREIGN_CODE))
    standing.limit = pm_limit_of(subject);
  const char *condition = assumed & (PM_ASSUMES_LARGE | PM_ASSUMES_TRIP_COUNT)
                              ? "at the assumed sizes"
                          : assumed & PM_ASSUMES_LOCAL_INDICES ? "if its indices are local"
                                                               : NULL;
  if (standing.limit.id && condition)
    standing.limit.text = pm_format(subject->arena, "%s, %s", condition, standing.limit.text);
  return standing;
}
