/* Advice is a ratio of two predictions, so none is tried where the first is a lower bound or a wild
   guess.  The user is told which, and what would lift that. */
#include "advice/standing/sight.h"

#include "base/number.h"
#include "cpu/doubts.h"
#include "result/advice_ids.h"

#include <string.h>

/* A loop with fewer iterations in a run of its nest is a remainder, or all set-up; unless a run
   of the program has told its trips. */
enum { LEAST_ITERATIONS = 32 };
/* The share of its time from which the body of a loop around others is worth a word. */
static const double notable_body = 0.3;
/* Likewise for what its branches may take more or less. */
static const double notable_doubt = 0.5;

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

static const char *why_partial(pm_arena *arena, const char *reason) {
  const char *cost = strstr(reason, ", whose cost");
  return pm_format(
      arena, "%.*s, and only code within the loop is priced%s",
      (int)(cost ? (size_t)(cost - reason) : strlen(reason)), reason,
      pm_starts_with(reason, "it calls") ? "; let GCC inline that, or look at its loops" : "");
}

const char *pm_why_untried(const pm_standing_loop *subject, const pm_prediction *prediction) {
  pm_arena *arena = subject->arena;
  const pm_workload *w = &subject->timed->workload;
  if (prediction->status != PM_MODELLED)
    return why_partial(arena, prediction->reason);
  if (prediction->assumptions & PM_ASSUMES_FOREIGN_CODE)
    return "the machine lacks some of its instructions; compile for it, or name another";
  if (prediction->assumptions & PM_ASSUMES_TRIP_COUNT && !prediction->warns) {
    const pm_place *place = uncounted_place(w, subject->loop);
    return pm_format(arena,
                     "a trip count is a guess; give the size " PM_TRIPS "%s:%u=N, or record a run",
                     pm_base_name(place->file), place->line);
  }
  double iterations = subject->timed->loops[subject->loop].iterations;
  if (!(w->sizes.binding.entries ? iterations > 0 : iterations >= LEAST_ITERATIONS))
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

/* Whether much of the loop's time turns on branches that may be regular or random. */
static bool doubts_branches_p(const pm_standing_loop *subject) {
  const pm_machine *machine = subject->timed->machine;
  const pm_timed_loop *own = &subject->timed->loops[subject->loop];
  return !own->has_inner && (own->code.missed.most - own->code.missed.least) *
                                    pm_cycles(machine, machine->misprediction) >
                                notable_doubt * own->timing.single_core;
}

/* Returns the limit, after the words LEAD and what has been ASSUMED. */
static pm_limit limit_on(const pm_standing_loop *subject, const char *lead, uint32_t assumed) {
  pm_limit limit = assumed & PM_ASSUMES_FOREIGN_CODE ? (pm_limit){0} : pm_limit_of(subject);
  const char *condition = assumed & (PM_ASSUMES_LARGE | PM_ASSUMES_TRIP_COUNT)
                              ? "at the assumed sizes, "
                          : assumed & PM_ASSUMES_LOCAL_INDICES ? "if its indices are local, "
                                                               : "";
  const char *doubt = doubts_branches_p(subject)
                          ? "; how its branches go is a guess, so record a run, or give " PM_BRANCH
                            " and " PM_PATTERN
                          : "";
  if (limit.id) {
    limit.text = pm_format(subject->arena, "%s%s%s%s", condition, lead, limit.text, doubt);
    limit.brief = pm_format(subject->arena, "%s%s%s%s", condition, lead, limit.brief, doubt);
  }
  return limit;
}

pm_standing pm_standing_around(const pm_standing_loop *subject) {
  pm_loop_doubts doubts = pm_own_doubts(subject->arena, subject->timed, subject->loop);
  pm_standing standing = {pm_why_scalar(subject),
                          limit_on(subject, "between its inner loops, ", doubts.assumptions),
                          .untried = why_unasked(subject)};
  standing.silenced = standing.untried;
  if (!standing.untried)
    standing.untried = doubts.reason ? why_partial(subject->arena, doubts.reason)
                                     : "only innermost loops are advised";
  return standing;
}

pm_standing pm_standing_of(const pm_standing_loop *subject, const pm_prediction *prediction) {
  const pm_timed_loop *own = &subject->timed->loops[subject->loop];
  uint32_t caches = pm_cache_count(subject->timed->machine);
  bool unrolled = own->carrier != (int)subject->loop;
  if (prediction->status == PM_SKIPPED || own->carrier < 0 || (own->has_inner && unrolled))
    return (pm_standing){0};
  if (own->has_inner)
    return pm_body_timing(subject->timed, subject->loop).by_level[caches] >
                   notable_body * own->timing.by_level[caches]
               ? pm_standing_around(subject)
               : (pm_standing){0};
  pm_standing standing = {pm_why_scalar(subject), .untried = why_unasked(subject)};
  standing.silenced = standing.untried;
  if (!standing.untried)
    standing.untried =
        unrolled ? pm_format(subject->arena,
                             "it is unrolled into the loop at line %u; ask about that one",
                             subject->timed->workload.nest->loops.at[own->carrier].place.line)
                 : pm_why_untried(subject, prediction);
  if (prediction->status == PM_MODELLED)
    standing.limit = limit_on(subject, "", prediction->assumptions);
  return standing;
}
