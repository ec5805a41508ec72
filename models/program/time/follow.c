/* Goes through a run in its order, to learn what the caches hold when each leaf, library call and
   loop starts, and so what they take.

   A repeat is followed twice.  Its first run finds what was left before it.  Its second stands for
   all the others: what does not move is as recent as the run before, and what is new comes from
   before the repeat, half of which has gone by on average.  Of 100 time steps over 1 MB after a
   set-up of 100 MB, one fetches its data from memory and 99 from a cache.

   Limits: within a first run, and within that only, nested repeats are not all followed twice.  A
   call that recurs is followed a number of times, and then gets the mean of those. */
#include "program/time/timer.h"

#include "base/number.h"

#include <math.h>

enum {
  MAX_FIRST_RUNS = 2,  /* within each other, that have repeats with first runs of their own */
  MAX_WALKS = 32,      /* of a body, unless a later one stands for most of its runs */
  MAX_STEPS = 4000000, /* beyond which nothing is followed again that need not be */
  MAX_DEPTH = 100,     /* of calls that are followed again */
  REPEAT_DEPTHS = 32,
};
static const double most_bytes = 1e15;

/* A repeat in its second run. */
typedef struct steady {
  pm_sweep sweep;
  const pm_action *repeat;
} steady;

typedef struct follower {
  pm_timer *timer;
  pm_recency recency;
  const steady *steady[REPEAT_DEPTHS];
  pm_touches touches; /* of the action at hand */
  PM_ARRAY(pm_reuse) reuses;
  double steps;
  uint64_t changes; /* to the recency */
} follower;

/* Where a list of actions is. */
typedef struct spot {
  pm_timed_function *function;
  const pm_around *around;
  pm_runner runner;
  pm_vantage vantage;
  double runs; /* that this walk stands for */
  int first_runs, depth;
  bool in_leaf, first_walk;
} spot;

static double follow(follower *f, const pm_action *list, spot at);

static double bytes_in(const pm_visits *visits, uint32_t object) {
  double bytes = 0;
  PM_EACH(visit, *visits)
    bytes += visit->object == object && visit->bytes > 0 ? visit->bytes : 0;
  return bytes;
}

/* Moves TOUCH, of VISIT, to where it is in the repeats that are in their second runs. */
static void move(const follower *f, const pm_visit *visit, pm_touch *touch) {
  bool sparse = touch->bytes < (touch->high - touch->low) / 2;
  for (const pm_slope *slope = visit->moves; slope; slope = slope->outer) {
    const steady *repeat = f->steady[slope->depth % REPEAT_DEPTHS];
    if (!repeat || !isfinite(slope->step))
      continue;
    touch->low += slope->step;
    touch->high += slope->step;
    /* The next column of a matrix has the range of the last, but only some of its lines. */
    if (sparse && touch->far_share == 0) {
      touch->far_share = pm_min(1, fabs(slope->step) / f->timer->machine->line_bytes);
      touch->far_bytes = repeat->sweep.bytes;
    }
  }
  for (uint32_t depths = visit->scatters; depths; depths &= depths - 1) {
    const steady *repeat = f->steady[__builtin_ctz(depths)];
    double share = repeat ? 1 - touch->bytes / bytes_in(&repeat->repeat->visits, visit->object) : 0;
    if (repeat && share > touch->far_share) {
      touch->far_share = share;
      touch->far_bytes = repeat->sweep.bytes;
    }
  }
}

static void add_touch(follower *f, const pm_visit *visit) {
  pm_touch touch = {visit->object, visit->low, visit->high, pm_min(visit->bytes, most_bytes),
                    .writes = visit->writes};
  if (!(visit->bytes > 0))
    return;
  if (!(touch.high - touch.low >= touch.bytes && fabs(touch.low) + fabs(touch.high) < most_bytes)) {
    double whole = f->timer->trace->objects.at[visit->object].bytes;
    touch.low = 0;
    touch.high = whole > touch.bytes && whole < most_bytes ? whole : touch.bytes;
  } else {
    move(f, visit, &touch);
  }
  if (touch.high > touch.low)
    *PM_PUSH(f->timer->scratch, f->touches) = touch;
}

static void take_visits(follower *f, const pm_action *action) {
  f->touches.count = 0;
  PM_EACH(visit, action->visits)
    add_touch(f, visit);
}

static const pm_reuse *find_reuses(follower *f, const pm_vantage *vantage) {
  while (f->reuses.count < f->touches.count)
    PM_PUSH(f->timer->scratch, f->reuses);
  pm_find_reuses(&f->recency, &f->touches, vantage, f->reuses.at);
  return f->reuses.at;
}

static void add_epoch(follower *f) {
  f->steps += f->touches.count;
  f->changes += f->touches.count;
  pm_add_epoch(&f->recency, &f->touches);
}

static void add_sample(follower *f, const pm_action *action, pm_runner runner, double runs,
                       pm_price price) {
  pm_sample *sample = pm_sample_for(f->timer, action, runner, NULL);
  sample->runs += runs;
  pm_price_add(&sample->price, runs, &price);
}

static void follow_library(follower *f, const pm_action *action, const spot *at) {
  pm_timer *timer = f->timer;
  take_visits(f, action);
  if (f->touches.count) {
    uint32_t level = pm_level_of(timer->machine, pm_active_cores(timer, at->runner), &f->touches,
                                 find_reuses(f, &at->vantage));
    pm_library_use use = {(int)level, at->runner == PM_ONE_THREAD ? 1 : timer->threads};
    pm_library_cost cost = pm_cost_of_call(&timer->libraries, action->library, use);
    if (!isnan(cost.cycles))
      add_sample(f, action, at->runner, at->runs, pm_price_of_call(timer, cost));
    add_epoch(f);
  }
  if (action->flags & PM_ACTION_FREES && action->library->freed)
    pm_forget_object(&f->recency, action->library->freed);
}

/* Returns AT for what is within ACTION. */
static spot inside(const follower *f, const pm_action *action, spot at) {
  const pm_costed *code = at.function ? &at.function->code : NULL;
  double share = pm_enter(f->timer, code, action, &at.runner);
  if (share < 1) {
    at.vantage.threads = 1 / share;
    at.vantage.shared_since = pm_next_epoch(&f->recency);
  }
  return at;
}

static void follow_leaf(follower *f, const pm_action *loop, spot at) {
  pm_leaf_survey survey = pm_survey_leaf(f->timer, at.function, loop, at.runner);
  pm_vantage vantage = at.vantage;
  if (survey.threads > 1)
    vantage = (pm_vantage){vantage.sweeps, survey.threads, UINT32_MAX};
  f->steps += survey.steps;
  f->timer->actions += at.first_walk ? survey.steps : 0;
  f->changes++;
  take_visits(f, loop);
  pm_leaf_time *time =
      pm_time_leaf(f->timer, at.function, &(pm_around){loop, at.around}, survey.threads,
                   pm_active_cores(f->timer, at.runner), &f->touches, find_reuses(f, &vantage));
  pm_sample_for(f->timer, loop, at.runner, time)->runs += at.runs;
  if (survey.moves_data) {
    at.in_leaf = true;
    follow(f, loop->within, inside(f, loop, at));
    take_visits(f, loop);
  }
  add_epoch(f);
}

/* Returns the cycles of the statements within LOOP that no transfers overlap with yet. */
static double follow_loop(follower *f, const pm_action *loop, spot outside) {
  const pm_costed_loop *costed = &outside.function->code.loops[loop->index];
  spot at = inside(f, loop, outside);
  at.around = &(pm_around){loop, outside.around};
  uint32_t since = pm_next_epoch(&f->recency);
  double straight = follow(f, loop->within, at);
  if (at.in_leaf || costed->costing == PM_FOR_NOTHING)
    return 0;
  f->touches.count = 0;
  PM_EACH(visit, loop->visits)
    if (pm_object_bytes_since(&f->recency, visit->object, since) == 0)
      add_touch(f, visit);
  if (!f->touches.count)
    return straight;
  double transfers = pm_transfer_cycles(f->timer->machine, pm_active_cores(f->timer, at.runner),
                                        &f->touches, find_reuses(f, &at.vantage));
  double added = hypot(straight, transfers) - straight;
  add_sample(f, loop, outside.runner, at.runs,
             pm_price_of(added, pm_max(0, transfers - straight), transfers, PM_MEDIUM));
  add_epoch(f);
  return 0;
}

/* Touches what REPEAT does beyond the runs that were followed from the epoch SINCE on, and then
   again what each run touches. */
static void complete(follower *f, const pm_action *repeat, uint32_t since) {
  enum { MOST_OF_IT = 2 };
  f->touches.count = 0;
  uint32_t moving = 0;
  PM_EACH(visit, repeat->visits) {
    double seen = pm_object_bytes_since(&f->recency, visit->object, since);
    uint32_t before = f->touches.count;
    if (seen > 0)
      add_touch(f, visit);
    if (f->touches.count > before && visit->bytes > MOST_OF_IT * seen) {
      pm_touch touch = f->touches.at[before];
      f->touches.at[before] = f->touches.at[moving];
      f->touches.at[moving++] = touch;
    }
  }
  if (!moving)
    return;
  pm_add_epoch(&f->recency, &(pm_touches){f->touches.at, moving, 0});
  pm_add_epoch(&f->recency, &(pm_touches){f->touches.at + moving, f->touches.count - moving, 0});
}

static double follow_repeat(follower *f, const pm_action *repeat, spot at) {
  uint32_t since = pm_next_epoch(&f->recency);
  const steady **slot = &f->steady[repeat->depth % REPEAT_DEPTHS];
  const steady *before = *slot;
  bool twice = repeat->weight > 1 && at.first_runs < (f->steps < MAX_STEPS ? MAX_FIRST_RUNS : 1);
  uint64_t changes = f->changes;
  spot first = at;
  first.runs /= twice ? repeat->weight : 1;
  first.first_runs += twice;
  *slot = repeat->weight > 1 ? NULL : before;
  double straight = follow(f, repeat->within, first);
  if (twice && f->changes != changes) {
    steady second = {{since, 0, at.vantage.sweeps}, repeat};
    PM_EACH(visit, repeat->visits)
      second.sweep.bytes += visit->bytes > 0 ? pm_min(visit->bytes, most_bytes) : 0;
    at.vantage.sweeps = &second.sweep;
    at.runs -= first.runs;
    at.first_walk = false;
    *slot = &second;
    follow(f, repeat->within, at);
  }
  *slot = before;
  if (repeat->weight > 1 && f->changes != changes)
    complete(f, repeat, since);
  return straight;
}

static bool worth_following_p(const follower *f, const pm_call_body *body, const spot *at) {
  return !body->inert && at->depth < MAX_DEPTH &&
         (at->runs > body->runs || (body->walks < MAX_WALKS && f->steps < MAX_STEPS));
}

static double follow_call(follower *f, const pm_action *call, spot at) {
  at = inside(f, call, at);
  pm_call_body *body = pm_body_of_call(f->timer, call, at.runner);
  if (body->walks && !worth_following_p(f, body, &at)) {
    f->touches.count = 0;
    if (body->bytes > 0) /* they stand for its objects */
      *PM_PUSH(f->timer->scratch, f->touches) = (pm_touch){
          f->timer->trace->objects.count + body->number, .high = body->bytes, .bytes = body->bytes};
    add_epoch(f);
    return body->straight;
  }
  uint32_t since = pm_next_epoch(&f->recency);
  uint64_t changes = f->changes;
  at.function = body->function;
  at.around = NULL;
  at.in_leaf = false;
  at.first_walk = !body->walks++;
  at.depth += !at.first_walk;
  body->runs += at.runs;
  body->straight = follow(f, body->actions, at);
  body->inert = f->changes == changes;
  body->bytes = body->inert ? 0 : pm_bytes_since(&f->recency, since);
  if (at.first_walk)
    *PM_PUSH(f->timer->scratch, f->timer->order) = body;
  return body->straight;
}

/* Returns the cycles of the statements in one run of LIST that no transfers overlap with yet. */
static double follow(follower *f, const pm_action *list, spot at) {
  double straight = 0;
  double runs = at.runs;
  for (const pm_action *action = list; action; action = action->next) {
    const pm_costed *code = &at.function->code;
    f->steps++;
    f->timer->actions += at.first_walk;
    at.runs = runs * action->weight;
    switch (action->kind) {
    case PM_ACTION_BLOCK:
      if (pm_costing_of(code, action->index) == PM_BY_STATEMENTS)
        straight += action->weight * code->block_cycles[action->index];
      break;
    case PM_ACTION_LIBRARY:
      follow_library(f, action, &at);
      break;
    case PM_ACTION_CALL:
      straight += action->weight * follow_call(f, action, at);
      break;
    case PM_ACTION_REPEAT:
      straight += action->weight * follow_repeat(f, action, at);
      break;
    case PM_ACTION_LOOP:
      if (code->loops[action->index].leaf == (int)action->index)
        follow_leaf(f, action, at);
      else
        straight += action->weight * follow_loop(f, action, at);
      break;
    }
  }
  return straight;
}

void pm_follow_run(pm_timer *timer) {
  follower f = {timer, .recency.arena = timer->scratch};
  for (const pm_action *call = timer->trace->actions; call; call = call->next)
    follow_call(&f, call, (spot){.runs = call->weight, .vantage.threads = 1});
}
