/* The interpreter makes a whole number of passes through a loop, and one call for a recursion. This
   scales them to the means of the problem.  With a recorded mean of 2.5 trips it has made 3, whose
   weights become 2.5 / 3.  A loop's mean may be in proportion to what is around it, so the scaling
   is repeated until nothing changes.

   A derived count that rests on samples or on typical data is scaled too, if its fit is surer.
   In the very problem of a run, that makes it exact.

   The doubts of the fits around a loop multiply, while its iterations in all may be smooth: those
   of a multigrid's smoother, say, whose levels and boxes jump with the size.  Where that total is
   clearly surer, the loop is scaled to it. */
#include "program/record/record.h"
#include "program/record/tally.h"

enum { MAX_ROUNDS = 24 };
static const double sure_fit = 0.1; /* as a sample is taken to be */
static const double settled = 1e-12;
static const double least_scale = 1e-9; /* no action has a weight of 0 */

static const double wide_doubt = 0.25;

/* A loop for all its callers. */
typedef struct whole_loop {
  pm_fit iterations;
  bool chosen;
  double amount, passes, runs, leeway; /* sums of its tallies */
} whole_loop;

typedef struct calibrator {
  pm_tally tally;
  const pm_problem *problem;
  PM_KEYED(pm_trips_fit) trips;
  PM_KEYED(whole_loop) wholes;
} calibrator;

/* Sets *DOUBT to that of the result. */
static double wanted_iterations(calibrator *c, const pm_site_tally *own, double *doubt) {
  pm_trips_fit *fit = PM_FIND(c->trips, (uintptr_t)own->site);
  if (!fit)
    *(fit = PM_INSERT(c->tally.arena, c->trips, (uintptr_t)own->site)) =
        pm_trips_of_loop(c->tally.arena, c->problem, own->function, own->sites, own->position);
  *doubt = fit->best.open ? INFINITY : pm_doubt_of(&fit->best);
  const pm_site_tally *around = PM_FIND(c->tally.sites, (uintptr_t)fit->around);
  return fit->basis == PM_PER_CALL && own->calls > 0 ? fit->best.value * own->calls
         : fit->basis == PM_AS_AROUND && around && around->runs > 0
             ? fit->best.value * around->amount / around->runs * own->runs
             : fit->per_entry.value * own->runs;
}

static double scalable_passes(const pm_site_tally *own) {
  return own->recorded > 0 ? own->recorded : own->shared ? 0 : own->doubted;
}

static whole_loop *whole_of(calibrator *c, const pm_site_tally *own) {
  const pm_recorded_site *all = pm_for_all_callers(own->site);
  whole_loop *whole = PM_FIND(c->wholes, (uintptr_t)all);
  if (!whole)
    *(whole = PM_INSERT(c->tally.arena, c->wholes, (uintptr_t)all)) =
        (whole_loop){.iterations = pm_fit_total(c->problem, all, "iterations")};
  return whole;
}

/* The FIRST time, it also chooses those that are scaled as a whole. */
static void sum_whole_loops(calibrator *c, bool first) {
  if (c->problem->recorded || c->problem->lone ||
      c->problem->recording->runs.at[c->problem->nearest].threads > 1)
    return;
  PM_EACH(whole, c->wholes)
    *whole = (whole_loop){.iterations = whole->iterations, .chosen = whole->chosen};
  PM_EACH(own, c->tally.sites)
    if (own->site->key.kind == PM_SITE_LOOP) {
      whole_loop *whole = whole_of(c, own);
      whole->amount += own->amount;
      whole->passes += scalable_passes(own);
      whole->runs += own->runs;
      whole->leeway += own->leeway;
    }
  PM_EACH(whole, c->wholes)
    whole->chosen |=
        first && whole->iterations.term && !whole->iterations.open && !c->problem->unvaried &&
        whole->leeway > whole->runs * fmax(wide_doubt, 2 * pm_doubt_of(&whole->iterations));
}

/* Returns the factor for what can be scaled of OWN. */
static double scale_of(calibrator *c, const pm_site_tally *own) {
  if (own->site->key.kind == PM_SITE_CALLS) {
    bool whole = own->site->overrides > 0;
    double lacking = whole || (c->problem->recorded && own->doubted > 0)
                         ? pm_fit_total(c->problem, own->site, "all").value - own->runs
                         : 0;
    return 1 + lacking / (whole ? own->runs : own->doubted);
  }
  double passes = scalable_passes(own), doubt;
  if (own->site->key.kind != PM_SITE_LOOP || !(passes > 0))
    return 1;
  const whole_loop *whole = c->wholes.count ? whole_of(c, own) : NULL;
  if (whole && whole->chosen)
    return 1 + (whole->iterations.value - whole->amount) / whole->passes;
  double wanted = wanted_iterations(c, own, &doubt), lacking = wanted - own->amount;
  return own->recorded > 0 || doubt < sure_fit ? 1 + lacking / passes : 1;
}

static void scale_loop(pm_action *loop, const pm_site_tally *own, bool doubted) {
  double passes = pm_complete_passes(loop);
  if (own->recorded > 0 ? !(loop->flags & PM_ACTION_RECORDED) : !doubted)
    return;
  loop->iterations += (own->scale - 1) * passes;
  /* The last repeat is the pass that leaves, unless it holds a whole period. */
  for (pm_action *repeat = loop->within;
       repeat && (repeat->next || (repeat == loop->within && passes > 0)); repeat = repeat->next)
    repeat->weight *= own->scale;
}

static void scale_list(const calibrator *c, const pm_bound_sites *sites, pm_action *list,
                       bool within_doubt) {
  for (pm_action *action = list; action; action = action->next) {
    bool call = action->kind == PM_ACTION_CALL,
         doubted = within_doubt || c->tally.rough[action->doubts];
    const pm_recorded_site *site =
        call && !action->sites->keys->is_part     ? action->sites->scopes->calls
        : sites && action->kind == PM_ACTION_LOOP ? sites->of_cycles[action->index]
                                                  : NULL;
    const pm_site_tally *own = site ? PM_FIND(c->tally.sites, (uintptr_t)site) : NULL;
    if (own && own->scale != 1 && call)
      action->weight *= site->overrides > 0 || doubted ? own->scale : 1;
    else if (own && own->scale != 1)
      scale_loop(action, own, doubted);
    if (!call)
      scale_list(c, sites, action->within, doubted);
  }
}

/* Notes in WAITS, by body, those that LIST calls. */
static void defer_callees(calibrator *c, const pm_action *list, bool *waits) {
  for (const pm_action *action = list; action; action = action->next)
    if (action->kind != PM_ACTION_CALL)
      defer_callees(c, action->within, waits);
    else if (action->within)
      waits[pm_map_get(&c->tally.bodies.numbers, (uintptr_t)action->within) - 1] = true;
}

/* Scales that are applied together multiply, so calls wait for those that they are within. */
static void defer_inner_calls(calibrator *c) {
  const double notable = 0.01;
  pm_arena scratch = pm_arena_scratch(c->tally.arena);
  bool *waits = PM_NEW(&scratch, bool, c->tally.bodies.count);
  PM_ARRAY(pm_site_tally *) free_ones = {0}, waiting = {0};
  for (uint32_t i = c->tally.bodies.count; i-- > 0;) {
    const pm_tallied_body *body = &c->tally.bodies.at[i];
    pm_site_tally *own = PM_FIND(c->tally.sites, (uintptr_t)body->sites->scopes->calls);
    if (own && waits[i])
      *PM_PUSH(&scratch, waiting) = own;
    else if (own)
      *PM_PUSH(&scratch, free_ones) = own;
    if (waits[i] || (own && fabs(own->scale - 1) > notable))
      defer_callees(c, body->actions, waits);
  }
  pm_map chosen = {0};
  PM_EACH(own, free_ones)
    pm_map_add(&scratch, &chosen, (uintptr_t)*own);
  PM_EACH(own, waiting)
    (*own)->scale = pm_map_get(&chosen, (uintptr_t)*own) ? (*own)->scale : 1;
  pm_arena_release(&scratch);
}

void pm_calibrate_trace(pm_arena *arena, pm_trace *trace) {
  if (!trace->problem)
    return;
  pm_arena scratch = pm_arena_scratch(arena);
  calibrator c = {pm_start_tally(&scratch, trace), trace->problem, {0}, {0}};
  for (int round = 0; round < MAX_ROUNDS; round++) {
    bool changes = false;
    pm_count_sites(&c.tally);
    sum_whole_loops(&c, !round);
    PM_EACH(own, c.tally.sites) {
      double scale = scale_of(&c, own);
      own->scale = isfinite(scale) && fabs(scale - 1) > settled ? fmax(scale, least_scale) : 1;
      changes |= own->scale != 1;
    }
    if (!changes)
      break;
    defer_inner_calls(&c);
    scale_list(&c, NULL, trace->actions, false);
    PM_EACH(body, c.tally.bodies)
      scale_list(&c, body->sites, body->actions, false);
  }
  pm_arena_release(&scratch);
}
