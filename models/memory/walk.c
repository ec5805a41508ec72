/* Loops run in the order that interchange left them in, and a jammed loop's iterations side by
   side.  One pass of an innermost loop makes each reference for all its lanes at once, in the
   source's order; one that does not move is made once, being kept in a register.  A conditional
   reference or loop runs at random, as often as its weight says.

   A pass that leaves all its lines in L1 can be repeated without effect, so the passes up to the
   next new line are skipped: a sum of doubles takes one step for eight iterations.

   A stretch of a sample ends between two iterations of the outermost loop whose iterations are
   short beside it, so that it holds whole periods of the pattern. */
#include "memory/walk.h"

#include "analysis/weights.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum {
  CHUNK_WORK = 1 << 14, /* references between two looks at the work done */
  LOOP_WORK = 8,        /* of entering a loop */
};

/* A reference on its way through an innermost loop. */
typedef struct pm_walk_cursor {
  const pm_walked_access *reference;
  uint32_t copy;
  int64_t address, stride;
} pm_walk_cursor;

static const pm_loop_info *info_of(const pm_walk *walk, uint32_t loop) {
  return &walk->shapes->binding.analysis->loops[loop];
}

static double evaluate(const pm_walk *walk, const pm_poly *poly) {
  return pm_poly_evaluate(&walk->shapes->binding.analysis->algebra, poly, &walk->point);
}

static int64_t whole(double value, double most) {
  return fabs(value) < most ? (int64_t)value : 0;
}

/* Returns the value of POLY in the copy COPY of a jammed body. */
static double value_in_copy(pm_walk *walk, const pm_poly *poly, uint32_t copy) {
  walk->point.counters[walk->jammed] += copy;
  double value = evaluate(walk, poly);
  walk->point.counters[walk->jammed] -= copy;
  return value;
}

static int64_t address_of(pm_walk *walk, const pm_walked_access *reference, uint32_t copy) {
  walk->caches.work += reference->work;
  return whole(reference->base + value_in_copy(walk, reference->access->address, copy), 0x1p60);
}

/* Returns a number from 0 up to 1, from a linear congruential generator. */
static double draw(pm_walk *walk) {
  walk->random = walk->random * UINT64_C(6364136223846793005) + 1;
  return (double)(walk->random >> 11) * 0x1p-53;
}

/* Makes ACCESS to BYTES at ADDRESS, and returns whether they were all in L1. */
static bool touch(pm_walk *walk, const pm_access *access, int64_t address, int64_t bytes,
                  pm_tally *tally) {
  if (access->nontemporal) {
    tally->streamed_bytes += (double)bytes;
    walk->caches.work++;
    return true;
  }
  uint64_t first = (uint64_t)(address + (INT64_C(1) << 61));
  uint64_t last = (first + (uint64_t)bytes - 1) >> walk->caches.line_shift;
  bool hit = true;
  for (uint64_t line = first >> walk->caches.line_shift; line <= last; line++)
    hit &= pm_touch(&walk->caches, line, access->write, &tally->lines);
  return hit;
}

static void start_stretch(pm_walk *walk) {
  walk->limit = walk->caches.work + walk->stretch;
  for (uint32_t loop = 0; loop < walk->shapes->binding.nest->loops.count; loop++)
    walk->loops[loop].tally = (pm_tally){0};
}

/* Called before an iteration of the loop at the position LEVEL.  Returns whether to go on. */
static bool go_on_p(pm_walk *walk, uint32_t level) {
  uint64_t work = walk->began[level] = ++walk->caches.work;
  if (work > walk->limit && !walk->stopped &&
      (!level || work - walk->began[level - 1] >= walk->slack)) {
    if (walk->warming)
      start_stretch(walk);
    walk->stopped = !walk->warming;
    walk->warming = false;
  }
  return !walk->stopped;
}

/* Makes the access of CURSOR for LANES iterations. */
static bool touch_lanes(pm_walk *walk, const pm_walk_cursor *cursor, int64_t lanes,
                        pm_tally *tally) {
  const pm_access *access = cursor->reference->access;
  int64_t reach = cursor->stride * (lanes - 1);
  if (llabs(cursor->stride) <= access->bytes)
    return touch(walk, access, cursor->address + (reach < 0 ? reach : 0),
                 llabs(reach) + access->bytes, tally);
  bool hit = true;
  for (int64_t lane = 0; lane < lanes; lane++)
    hit &= touch(walk, access, cursor->address + lane * cursor->stride, access->bytes, tally);
  return hit;
}

/* Returns how many more passes of LANES iterations, up to MOST, touch the same lines as this one.
 */
static int64_t repeats(const pm_walk *walk, int64_t lanes, int64_t most) {
  int64_t mask = (INT64_C(1) << walk->caches.line_shift) - 1;
  PM_EACH(cursor, walk->cursors) {
    int64_t step = llabs(cursor->stride * lanes);
    int64_t first = cursor->address + (cursor->stride < 0 ? cursor->stride * (lanes - 1) : 0);
    int64_t last = first + step - llabs(cursor->stride) + cursor->reference->access->bytes - 1;
    int64_t low = (first & mask) < (last & mask) ? first & mask : last & mask;
    int64_t high = (first & mask) + (last & mask) - low;
    int64_t room = cursor->stride < 0 ? low : mask - high;
    if (room < step)
      return 0;
    if (room < step * most)
      most = room / step;
  }
  return most;
}

/* Starts a cursor for each reference of LOOP that moves, and makes the others if ENTERING.  Returns
   whether a pass does the same as long as its lines stay the same. */
static bool start_cursors(pm_walk *walk, pm_walked_loop *loop, bool entering) {
  bool steady = true;
  walk->cursors.count = 0;
  for (uint32_t copy = 0; copy < walk->copies; copy++)
    PM_EACH(reference, loop->references) {
      const pm_access *access = reference->access;
      pm_walk_cursor cursor = {reference, copy, address_of(walk, reference, copy), 0};
      if (reference->stride)
        cursor.stride = whole(value_in_copy(walk, reference->stride, copy), 0x1p40);
      if (cursor.stride || !reference->stride) {
        *PM_PUSH(walk->arena, walk->cursors) = cursor;
        steady &= reference->stride && reference->weight >= 1 && !access->nontemporal;
      } else if (entering) {
        touch(walk, access, cursor.address, access->bytes, &loop->tally);
      }
    }
  return steady;
}

/* Makes one pass of LANES iterations of LEVEL, and returns whether everything was in L1. */
static bool run_pass(pm_walk *walk, pm_walked_loop *loop, uint32_t level, int64_t lanes,
                     double chance) {
  bool hit = true;
  PM_EACH(cursor, walk->cursors) {
    const pm_access *access = cursor->reference->access;
    if (cursor->reference->weight <= chance) {
      walk->caches.work++;
    } else if (cursor->reference->stride) {
      hit &= touch_lanes(walk, cursor, lanes, &loop->tally);
    } else {
      for (int64_t lane = 0; lane < lanes; lane++, walk->point.counters[level]++)
        touch(walk, access, address_of(walk, cursor->reference, cursor->copy), access->bytes,
              &loop->tally);
      walk->point.counters[level] -= (double)lanes;
    }
  }
  return hit;
}

/* Runs COUNT iterations of the innermost LOOP, whose counter is LEVEL. */
static void run_chunk(pm_walk *walk, pm_walked_loop *loop, uint32_t level, int64_t count) {
  bool steady = start_cursors(walk, loop, walk->point.counters[level] == 0);
  /* The lines of one reference are in different sets. */
  bool few = walk->cursors.count <= walk->caches.caches[0].ways &&
             walk->caches.caches[0].sets > 2 && loop->lanes == 1;
  loop->tally.iterations += (double)count * walk->copies;
  while (count > 0 && walk->cursors.count) {
    int64_t lanes = count < loop->lanes ? 1 : loop->lanes;
    bool hit = run_pass(walk, loop, level, lanes, steady ? 0 : draw(walk));
    int64_t done = lanes;
    if (steady && (hit || few) && count >= 2 * lanes)
      done += lanes * repeats(walk, lanes, (count - lanes) / lanes);
    PM_EACH(cursor, walk->cursors)
      cursor->address += done * cursor->stride;
    walk->point.counters[level] += (double)done;
    count -= done;
  }
}

static void run_innermost(pm_walk *walk, pm_walked_loop *loop, uint32_t position, uint32_t level,
                          int64_t trips) {
  int64_t passes =
      1 + CHUNK_WORK / (1 + (int64_t)loop->references.count * walk->copies * loop->lanes);
  int64_t chunk = passes * loop->lanes;
  for (int64_t done = 0; done < trips && go_on_p(walk, position); done += chunk) {
    walk->point.counters[level] = (double)done;
    run_chunk(walk, loop, level, trips - done < chunk ? trips - done : chunk);
  }
}

static void run_level(pm_walk *walk, uint32_t index, uint32_t wheel, uint32_t position);

static bool holds_target_p(const pm_walk *walk, uint32_t loop) {
  return loop <= walk->target && walk->target < info_of(walk, loop)->end;
}

/* Runs one iteration of the outer loop INDEX: its inner loops, and its references between them. */
static void run_body(pm_walk *walk, uint32_t index, uint32_t position) {
  pm_walked_loop *loop = &walk->loops[index];
  const pm_loop *facts = walk->shapes->binding.nest->loops.at;
  uint32_t end = info_of(walk, index)->end;
  uint32_t next = 0;
  double chance = draw(walk);
  loop->tally.iterations += walk->copies;
  for (uint32_t inner = index + 1; !walk->stopped; inner = info_of(walk, inner)->end) {
    for (; next < loop->references.count &&
           (inner == end || loop->references.at[next].access->node < facts[inner].first);
         next++) {
      const pm_walked_access *reference = &loop->references.at[next];
      for (uint32_t copy = 0; copy < walk->copies && reference->weight > chance; copy++)
        touch(walk, reference->access, address_of(walk, reference, copy), reference->access->bytes,
              &loop->tally);
      walk->caches.work++;
    }
    if (inner == end)
      return;
    walk->caches.work++;
    if (walk->seeking ? holds_target_p(walk, inner)
                      : pm_loop_weight(walk->shapes->binding.nest, inner) > chance)
      run_level(walk, inner, info_of(walk, walk->loops[inner].runs_as)->wheels, position + 1);
  }
}

static int64_t trips_of(pm_walk *walk, uint32_t index, uint32_t level) {
  const pm_walked_loop *loop = &walk->loops[index];
  const pm_loop_info *info = info_of(walk, loop->runs_as);
  bool counted = info->trips && info->trips->varies && !info->trips->irregular && !info->wheels &&
                 loop->runs_as == index && isnan(walk->shapes->binding.trips[index]);
  double trips = counted ? evaluate(walk, info->trips)
                         : pm_shape_of(walk->shapes, loop->runs_as)->trips[level];
  if (level == loop->divided)
    trips = ceil(trips / walk->cores);
  walk->caches.work += LOOP_WORK + loop->work;
  /* An average trip count may have a fraction. */
  trips = floor(trips) + (trips - floor(trips) > draw(walk));
  return trips > 0 ? (int64_t)pm_min(trips, 0x1p52) : 0;
}

/* Runs the level of the loop INDEX that has WHEEL more within it.  POSITION counts the levels
   around it. */
static void run_level(pm_walk *walk, uint32_t index, uint32_t wheel, uint32_t position) {
  pm_walked_loop *loop = &walk->loops[index];
  uint32_t level = info_of(walk, loop->runs_as)->level - wheel;
  int64_t trips = trips_of(walk, index, level);
  if (!wheel && info_of(walk, index)->end == index + 1) {
    walk->seeking = false;
    run_innermost(walk, loop, position, level, trips);
    return;
  }
  int64_t jam = wheel || walk->copies > 1 ? 1 : loop->jam;
  for (int64_t at = walk->seeking ? trips / jam / 2 * jam : 0, step = 1;
       at < trips && go_on_p(walk, position); at += step) {
    walk->point.counters[level] = (double)at;
    step = trips - at < jam ? 1 : jam;
    if (step > 1) {
      walk->jammed = level;
      walk->copies = (uint32_t)step;
    }
    if (wheel)
      run_level(walk, index, wheel - 1, position + 1);
    else
      run_body(walk, index, position);
    walk->copies = step > 1 ? 1 : walk->copies;
  }
  walk->seeking = false;
}

static void run_nest(pm_walk *walk) {
  walk->point = (pm_point){.symbols = walk->shapes->binding.symbols};
  walk->copies = 1;
  run_level(walk, 0, info_of(walk, walk->loops->runs_as)->wheels, 0);
}

bool pm_walk_whole(pm_walk *walk, uint64_t work) {
  walk->seeking = walk->warming = walk->stopped = false;
  walk->stretch = work;
  walk->slack = 0;
  start_stretch(walk);
  run_nest(walk);
  return !walk->stopped;
}

void pm_walk_sample(pm_walk *walk, uint32_t target, uint64_t work) {
  walk->target = target;
  walk->seeking = walk->warming = true;
  walk->stopped = false;
  walk->stretch = work;
  walk->slack = work / 3;
  start_stretch(walk);
  while (go_on_p(walk, 0))
    run_nest(walk);
}
