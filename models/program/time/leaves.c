/* Times the entries to a leaf with the loop model, at the sizes and cache contents of each.

   The model gives each loop its own cycles for an iteration, and the trace the iterations.  So a
   nest of 100 by 50 in which they are 12 and 2 takes 100 * 12 + 5000 * 2 = 11,200 cycles.

   Entries share a timing if their trip counts and ranges are within a step of each other, and their
   branches and the places of their data agree as well.  The steps start at 12%, and get wider once
   a leaf has been timed many times, as one over the rows of a triangle would be. */
#include "program/time/timer.h"

#include "base/number.h"
#include "cpu/nest.h"
#include "cpu/predict.h"
#include "result/kinds.h"

#include <math.h>

/* How finely entries are told apart, while a leaf has fewer than so many timings. */
typedef struct grain {
  uint32_t timings;
  double per_octave, per_share;
} grain;

static const grain grains[] = {{10, 6, 8}, {24, 1, 2}, {UINT32_MAX, 0.25, 0}};
/* An array with less of the bytes does not tell entries apart. */
static const double minor_share = 0.02;

/* Of the code between inner loops, which overlaps with them.  doc/accuracy.md derives it. */
static const pm_factors between_loops = {0.3, 3};

typedef struct surveyor {
  const pm_timer *timer;
  const pm_costed *code;
  pm_counts *counts;
  pm_leaf_survey found;
} surveyor;

static void survey(surveyor *s, const pm_action *action, double runs, uint32_t gaps,
                   pm_runner runner) {
  s->found.steps++;
  s->found.threads = pm_max(s->found.threads, 1 / pm_enter(s->timer, s->code, action, &runner));
  s->found.moves_data |= action->kind == PM_ACTION_LIBRARY && action->visits.count;
  gaps |= s->timer->gap_kinds[action->doubts];
  if (action->kind == PM_ACTION_BLOCK) {
    s->counts->runs[action->index] += runs;
    s->counts->block_gaps[action->index] |= gaps;
  } else if (action->kind == PM_ACTION_LOOP) {
    s->counts->entries[action->index] += runs;
    s->counts->iterations[action->index] += runs * action->iterations;
    s->counts->loop_gaps[action->index] |= gaps;
  }
  s->found.moves_data |= action->kind == PM_ACTION_CALL;
  if (action->kind != PM_ACTION_CALL)
    for (const pm_action *inner = action->within; inner; inner = inner->next)
      survey(s, inner, runs * inner->weight, gaps, runner);
}

pm_leaf_survey pm_survey_leaf(const pm_timer *timer, pm_timed_function *function,
                              const pm_action *loop, pm_runner runner) {
  surveyor s = {timer, &function->code, &function->entry, {.threads = 1}};
  const pm_cycle *range = &function->code.linked->skeleton.cycles.at[loop->index];
  for (uint32_t block = range->first; block < range->end; block++)
    s.counts->runs[block] = s.counts->block_gaps[block] = 0;
  for (uint32_t cycle = loop->index; cycle < function->code.loops[loop->index].end; cycle++)
    s.counts->entries[cycle] = s.counts->iterations[cycle] = s.counts->loop_gaps[cycle] = 0;
  survey(&s, loop, 1, 0, runner);
  s.found.threads = round(s.found.threads);
  return s.found;
}

/* An entry to a leaf. */
typedef struct question {
  pm_timer *timer;
  pm_timed_function *function;
  uint32_t leaf;
  double threads, cores;
  const pm_touches *touches;
  const pm_reuse *reuses;
} question;

static uint64_t with_size(uint64_t key, double size, const grain *by) {
  return pm_hash_mix(key, size > 0 ? (uint64_t)llround(log2(1 + size) * by->per_octave) + 1 : 0);
}

static uint64_t with_share(uint64_t key, double share, const grain *by) {
  return pm_hash_mix(key, share > 0 ? (uint64_t)llround(pm_min(share, 1) * by->per_share) : 0);
}

static uint64_t with_data(uint64_t key, const question *q, const grain *by) {
  const pm_machine *machine = q->timer->machine;
  if (by->per_share == 0)
    return pm_hash_mix(key, pm_level_of(machine, q->cores, q->touches, q->reuses));
  double bytes = 0;
  PM_EACH(touch, *q->touches)
    bytes += touch->bytes;
  for (uint32_t level = 0; level < pm_cache_count(machine); level++) {
    pm_edge edge = pm_edge_of(machine, level, q->cores);
    double missed = 0;
    for (uint32_t i = 0; i < q->touches->count; i++)
      missed += q->touches->at[i].bytes * (1 - pm_reused_share(edge, &q->reuses[i], 1));
    key = with_share(key, missed / bytes, by);
  }
  uint64_t ranges = 0; /* in any order */
  PM_EACH(touch, *q->touches)
    ranges += touch->bytes >= minor_share * bytes ? with_size(0, touch->high - touch->low, by) : 0;
  return pm_hash_mix(key, ranges);
}

static uint64_t key_of(const question *q, const grain *by) {
  const pm_costed *code = &q->function->code;
  const pm_counts *counts = &q->function->entry;
  const pm_cycle *range = &code->linked->skeleton.cycles.at[q->leaf];
  uint64_t key = pm_hash_mix((uintptr_t)range + (uint64_t)(by - grains),
                             (uint64_t)q->cores << 32 | (uint64_t)q->threads);
  double all = 0;
  for (uint32_t cycle = q->leaf; cycle < code->loops[q->leaf].end; cycle++) {
    all += counts->iterations[cycle];
    /* A loop that has not run in one entry has no time that could serve another. */
    key = by->per_share > 0 ? with_size(key, counts->iterations[cycle] / counts->entries[cycle], by)
                            : pm_hash_mix(key, counts->iterations[cycle] > 0);
  }
  for (uint32_t block = range->first; by->per_share > 0 && block < range->end; block++)
    key = with_share(key, counts->runs[block] / counts->iterations[code->linked->cycle_of[block]],
                     by);
  return with_data(with_size(key, all, by), q, by);
}

/* Returns what was said of the branches and indices of UNIT.  Sizes are the trace's business. */
static pm_size_inputs hints_of(pm_timer *timer, const pm_unit *unit) {
  pm_size_inputs *hints = PM_FIND(timer->hints, (uintptr_t)unit);
  if (hints)
    return *hints;
  hints = PM_INSERT(timer->scratch, timer->hints, (uintptr_t)unit);
  if (unit)
    pm_add_hints(timer->scratch, &unit->inputs.sizes, hints);
  PM_APPEND(timer->scratch, *hints, timer->inputs.sizes);
  return *hints;
}

pm_inputs pm_inputs_in_unit(pm_timer *timer, const pm_unit *unit) {
  pm_inputs inputs = timer->inputs;
  inputs.sizes = hints_of(timer, unit);
  return inputs;
}

/* Returns one reuse for each object: that of its largest touch.  The first is for what the nest
   reaches in other ways than through the pointers that enter it. */
static pm_reuses reuses_by_object(const question *q, const pm_action *loop) {
  pm_arena *arena = q->timer->scratch;
  pm_reuses all = {0};
  pm_numbers largest = {0};
  PM_PUSH(arena, all);
  PM_PUSH(arena, largest);
  for (uint32_t i = 0; i < q->touches->count; i++) {
    const pm_touch *touch = &q->touches->at[i];
    bool tied = false;
    PM_EACH(tie, loop->ties)
      tied |= tie->object == touch->object;
    uint32_t at = 0;
    while (tied && at < all.count && all.at[at].object != touch->object)
      at++;
    if (at == all.count) {
      PM_PUSH(arena, all);
      PM_PUSH(arena, largest);
    }
    if (touch->bytes <= largest.at[at])
      continue;
    largest.at[at] = touch->bytes;
    all.at[at] = q->reuses[i];
    all.at[at].object = at ? touch->object : 0;
  }
  for (uint32_t at = 1, most = 0; largest.at[0] == 0 && at < all.count; at++) {
    most = largest.at[at] > largest.at[most] ? at : most;
    all.at[0] = all.at[most];
    all.at[0].object = 0;
  }
  return all;
}

static double own_cycles(const pm_timed_nest *timed, uint32_t loop) {
  const pm_loop_info *loops = timed->workload.analysis->loops;
  uint32_t caches = pm_cache_count(timed->machine);
  double cycles = timed->loops[loop].timing.by_level[caches];
  for (uint32_t inner = loop + 1; inner < loops[loop].end; inner = loops[inner].end)
    cycles -= pm_repeats(&timed->workload, inner) * timed->loops[inner].timing.by_level[caches];
  return pm_max(0, cycles);
}

/* Returns the price of an iteration of LOOP's own body, and sets *BOUND. */
static pm_price price_of(pm_arena *arena, const pm_timed_nest *timed, uint32_t loop, bool foreign,
                         uint32_t *bound) {
  const pm_timed_loop *own = &timed->loops[loop];
  const pm_timed_loop *carrier = own->carrier >= 0 ? &timed->loops[own->carrier] : own;
  double cycles = own_cycles(timed, loop) * timed->workload.cores;
  pm_factors factors = pm_factors_at(between_loops, timed->machine->tolerance);
  uint32_t confidence = PM_HIGH;
  *bound = pm_bottleneck_of(&carrier->timing, pm_cache_count(timed->machine));
  if (!own->has_inner && cycles > 0) {
    pm_prediction body = pm_predict_body(arena, timed, loop);
    factors = (pm_factors){body.range[0] / body.cycles, body.range[1] / body.cycles};
    confidence = body.confidence;
  }
  return pm_price_of(cycles, cycles * factors.least, cycles * factors.most,
                     foreign || carrier->code.core.inline_asm ? PM_LOW : confidence);
}

static void run_model(const question *q, pm_leaf_time *time) {
  pm_timer *timer = q->timer;
  const pm_costed *code = &q->function->code;
  const pm_stored_function *stored = code->linked->stored;
  const pm_cycle *cycles = code->linked->skeleton.cycles.at;
  const pm_nest *nest = &stored->record.facts.nests.at[cycles[q->leaf].nest - 1];
  const pm_analysis **analysis = &q->function->analyses[cycles[q->leaf].nest - 1];
  if (!*analysis)
    *analysis = pm_analyse(timer->scratch, nest);
  pm_arena scratch = pm_arena_scratch(timer->scratch);
  pm_derived derived = pm_derive_leaf(&scratch, timer, q->function, time);
  pm_inputs inputs = pm_inputs_in_unit(timer, stored->unit);
  inputs.cores = (uint32_t)q->threads;
  inputs.ranks = (uint32_t)round(q->cores / q->threads);
  inputs.derived = &(pm_derived_nests){&derived, 1, 1};
  pm_workload workload = pm_workload_of(&scratch, *analysis, timer->machine,
                                        pm_inputs_for_nest(&scratch, &inputs, nest));
  pm_timed_nest timed = pm_time_within(&scratch, &stored->record.facts, timer->machine, &workload,
                                       cycles[q->leaf].loop);
  for (uint32_t cycle = q->leaf; cycle < code->loops[q->leaf].end; cycle++)
    if (code->loops[cycle].costing == PM_BY_MODEL)
      time->prices[cycle - q->leaf] =
          price_of(&scratch, &timed, cycles[cycle].loop, q->function->foreign,
                   &time->bounds[cycle - q->leaf]);
  pm_arena_release(&scratch);
}

static const pm_around *keep(pm_arena *arena, const pm_around *around) {
  pm_around *kept = around ? PM_NEW(arena, pm_around, 1) : NULL;
  if (kept)
    *kept = (pm_around){around->loop, keep(arena, around->outer)};
  return kept;
}

pm_leaf_time *pm_time_leaf(pm_timer *timer, pm_timed_function *function, const pm_around *entry,
                           double threads, double cores, const pm_touches *touches,
                           const pm_reuse *reuses) {
  question q = {timer, function, entry->loop->index, threads, cores, touches, reuses};
  pm_loop_sums *sums = &function->loops[q.leaf];
  for (const grain *by = grains; by == grains || sums->times.count >= by[-1].timings; by++) {
    pm_leaf_time **known = PM_FIND(timer->leaves, key_of(&q, by));
    if (known)
      return *known;
  }
  pm_arena *arena = timer->scratch;
  uint32_t loops = function->code.loops[q.leaf].end - q.leaf;
  pm_leaf_time *time = PM_NEW(arena, pm_leaf_time, 1);
  *time = (pm_leaf_time){PM_NEW(arena, pm_price, loops),
                         PM_NEW(arena, uint32_t, loops),
                         PM_NEW(arena, double, loops),
                         keep(arena, entry),
                         reuses_by_object(&q, entry->loop),
                         .start = pm_level_of(timer->machine, cores, touches, reuses),
                         .threads = threads,
                         .cores = cores};
  run_model(&q, time);
  *PM_PUSH(arena, sums->times) = time;
  for (const grain *by = grains; by < grains + PM_COUNT_OF(grains); by++) {
    uint64_t key = key_of(&q, by);
    *PM_INSERT(arena, timer->leaves, key) = time;
  }
  return time;
}

const pm_leaf_time *pm_longest_time(const pm_loop_sums *sums) {
  const pm_leaf_time *longest = NULL;
  PM_EACH(time, sums->times)
    longest = !longest || (*time)->cycles > longest->cycles ? *time : longest;
  return longest;
}
