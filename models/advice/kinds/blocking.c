/* block-for-cache: runs the innermost loop, the loop around it, or both in blocks, with the loops
   over the blocks outside the band.

   The five-point stencil on rows of a million doubles needs 32 MB to keep its rows.  In strips of
   4096 it needs 128 KiB, and loads 16 bytes an iteration from memory in place of 32.

   The search tries a coarse ladder of sizes, then doubles each size of the best, since long runs
   suit the prefetchers.  It stops at half the largest size that is as fast, to stay clear of the
   edge of a cache or a TLB.  No block is widened into the last cache, which others share.

   A block that walks across rows misses all its lines in one run, and none in the next seven.  What
   the window cannot hold of those does not overlap with the wait for memory, and is added to it.

   Limits: one level of blocks; a loop that only repeats the work, such as a time loop, is not in
   the band. */
#include "advice/kinds/band.h"
#include "advice/change/variant.h"

#include "base/number.h"

#include <math.h>

enum { LEAST_BLOCK = 8, LEAST_STRIP = 32, LADDER_STEP = 4, MAX_RUNGS = 6 };
/* A larger block is preferred if it is no more than this much slower. */
static const double tolerance = 1.02;
/* Other statements in the band become loops of their own, whose cost is left out up to this share.
 */
static const double most_work_beside = 0.05;

/* Iterations in a block of the running level and of the one around it; 0 for all. */
typedef struct blocks {
  double size[2];
  double cycles;
  double shared_bytes; /* loaded from the last cache or beyond, in an iteration */
} blocks;

typedef struct search {
  const pm_subject *subject;
  const pm_band *band;
  uint32_t top;
  uint32_t loops[2]; /* whose iterations are blocked */
  blocks best;
} search;

static uint32_t level_of(const search *s, uint32_t loop) {
  return s->subject->analysis->loops[loop].level;
}

static double trips_of(const search *s, int which) {
  return s->subject->shape->trips[level_of(s, s->loops[which])];
}

/* Whether LOOP is the subject's or around it. */
static bool around_p(const pm_subject *subject, uint32_t loop) {
  return loop <= subject->loop && subject->analysis->loops[loop].end > subject->loop;
}

static pm_variant *blocked(pm_arena *arena, const search *s, double inner, double outer) {
  const pm_subject *subject = s->subject;
  pm_variant *variant = pm_vary_upright(arena, subject, s->top, subject->loop);
  pm_shape *shape = pm_edit_shape(variant, subject->loop);
  for (uint32_t loop = s->top; loop < subject->analysis->loops[s->top].end; loop++)
    if (!around_p(subject, loop))
      pm_edit_shape(variant, loop)->accesses.count = 0;
  shape->blocks_from = level_of(s, s->top);
  shape->block[level_of(s, s->loops[0])] = inner;
  shape->block[level_of(s, s->loops[1])] = outer;
  if (inner > 0 && inner < trips_of(s, 0)) {
    pm_edit_shape(variant, s->loops[0])->own_trips = inner;
    pm_enter_again(variant);
  }
  return variant;
}

/* Returns the share of the runs of INNER iterations that work while no line is on its way. */
static double idle_share(const search *s, double inner) {
  const pm_subject *subject = s->subject;
  double line = subject->machine->line_bytes, share = 0;
  PM_EACH(access, subject->shape->accesses) {
    double along = fabs(access->strides[level_of(s, s->loops[1])]);
    if (fabs(access->strides[subject->level]) > line && along > 0 && along < line)
      share = pm_max(share, 1 - along / line);
  }
  double slots = (inner > 0 ? inner : trips_of(s, 0)) * subject->code->core.slots;
  return share * pm_max(0, 1 - subject->machine->window / (slots / (1 - share)));
}

static blocks timed(const search *s, double inner, double outer) {
  pm_arena scratch = pm_arena_scratch(s->subject->arena);
  uint32_t caches = pm_cache_count(s->subject->machine);
  pm_timing timing = pm_variant_timing(blocked(&scratch, s, inner, outer));
  blocks result = {
      {inner, outer},
      timing.by_level[caches] +
          idle_share(s, inner) *
              pm_min(timing.by_level[0], timing.by_level[caches] - timing.by_level[caches - 1]),
      timing.traffic.load[caches > 2 ? caches - 2 : caches - 1]};
  pm_arena_release(&scratch);
  return result;
}

static bool fits_p(const search *s, double inner, double outer) {
  return 2 * inner <= trips_of(s, 0) && 2 * outer <= trips_of(s, 1);
}

/* Tries blocks from INNER by OUTER upwards.  One of two levels has to gain more than one of one. */
static void climb(search *s, double inner, double outer) {
  double margin = inner > 0 && outer > 0 ? tolerance : 1;
  double last = INFINITY;
  for (int rung = 0; rung < MAX_RUNGS && fits_p(s, inner, outer); rung++) {
    blocks tried = timed(s, inner, outer);
    if (tried.cycles * margin < s->best.cycles)
      s->best = tried;
    if (tried.cycles > last * tolerance)
      return;
    last = tried.cycles;
    inner *= LADDER_STEP;
    outer *= LADDER_STEP;
  }
}

static void widen(search *s, int which) {
  blocks last = s->best;
  for (int rung = 0; rung < MAX_RUNGS && last.size[which] > 0; rung++) {
    double size[2] = {last.size[0], last.size[1]};
    size[which] *= 2;
    blocks wider = timed(s, size[0], size[1]);
    if (wider.cycles > s->best.cycles * tolerance ||
        wider.shared_bytes > s->best.shared_bytes * PM_LEAST_SPEEDUP)
      return;
    s->best = last;
    last = wider;
    if (!fits_p(s, size[0], size[1]))
      return;
  }
}

/* Whether the loop would gain enough if each line were loaded only once. */
static bool loses_reuse_p(const pm_subject *subject) {
  const pm_workload *w = subject->workload;
  pm_layout layout = pm_lay_out(subject->arena, &w->shapes, subject->loop,
                                (pm_layout_options){.cores = w->cores, .alone = true});
  double once = pm_working_set(&layout, layout.time[0]) / layout.time[0];
  pm_work work = {.core = subject->code->core};
  bool more = false;
  for (uint32_t link = 0; link < PM_MAX_CACHES; link++) {
    more |= subject->timing.traffic.load[link] > PM_LEAST_SPEEDUP * once;
    work.traffic.load[link] = pm_min(once, subject->timing.traffic.load[link]);
    work.traffic.store[link] = pm_min(once, subject->timing.traffic.store[link]);
    work.traffic.streams[link] = subject->timing.traffic.streams[link];
  }
  pm_timing ideal = pm_ecm(&work, subject->machine, &w->inputs, w->cores);
  return more &&
         subject->cycles >= PM_LEAST_SPEEDUP * ideal.by_level[pm_cache_count(subject->machine)];
}

static bool moves_p(const pm_subject *subject, uint32_t loop) {
  PM_EACH(access, subject->shape->accesses)
    if (access->strides[subject->analysis->loops[loop].level] != 0)
      return true;
  return false;
}

static const char *action_of(const search *s) {
  const pm_subject *subject = s->subject;
  pm_text text = {.arena = subject->arena};
  for (int which = 0; which < 2; which++)
    if (s->best.size[which] > 0)
      pm_text_format(
          &text, text.size ? " and %s in blocks of %.0f" : "run %s in blocks of %.0f iterations",
          pm_loop_words(subject, s->loops[which]), s->best.size[which]);
  bool both = s->best.size[0] > 0 && s->best.size[1] > 0;
  pm_text_format(&text, ", with the %s over the blocks outside %s", both ? "loops" : "loop",
                 pm_loop_words(subject, s->top));
  if (pm_work_beside(subject, s->top) > 0)
    pm_text_add(&text, " and the other statements in that moved out");
  pm_text_add(&text, pm_bounds_words(s->band, s->top));
  return text.bytes;
}

void pm_propose_blocking(const pm_subject *subject, pm_proposal *out) {
  if (!pm_leaf_p(subject) || !pm_waits_for_data_p(subject))
    return;
  pm_band band = pm_band_in(pm_values_of(subject->arena, subject->analysis), subject->loop);
  uint32_t outer = band.count - 1;
  while (outer && (!moves_p(subject, band.loops[outer]) ||
                   pm_work_beside(subject, band.loops[outer]) > most_work_beside))
    outer--;
  if (!outer || !loses_reuse_p(subject))
    return;
  while (outer && !pm_may_reorder_p(subject, band.loops[outer], PM_ANY_ORDER, out))
    outer--;
  if (!outer)
    return;
  uint32_t top = band.loops[outer];
  double before = pm_cycles_to_beat(subject, top, subject->loop);
  search s = {subject,
              &band,
              top,
              {pm_running_loop(subject->nest, band.loops[0]),
               pm_running_loop(subject->nest, band.loops[1])},
              {.cycles = before / PM_LEAST_SPEEDUP}};
  for (int which = 0; which < 2; which++)
    if (s.loops[which] < top || !around_p(subject, s.loops[which]))
      return;
  climb(&s, LEAST_STRIP, 0);
  if (outer > 1)
    climb(&s, 0, LEAST_BLOCK);
  climb(&s, LEAST_BLOCK, LEAST_BLOCK);
  if (s.best.size[0] + s.best.size[1] == 0)
    return;
  widen(&s, 0);
  widen(&s, 1);
  out->speedup = before / s.best.cycles;
  out->after = blocked(subject->arena, &s, s.best.size[0], s.best.size[1]);
  out->least =
      before / (s.best.cycles + pm_cycles_at_worst(out->after) - pm_variant_cycles(out->after));
  out->action = action_of(&s);
}
