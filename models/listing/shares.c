/* Gives each row its part in a run of the whole program.

       share = the loop's seconds in the run / those of the run

   Where a count is unknown, both are for the value that was assumed, and only the share is kept.

   A loop that calls functions with loops is partial on its own, since the models of a nest do not
   look into those.  The run has their time, so the loop gets

       cycles = its seconds in the run * clock / its iterations in the run

   For example, a loop of 100 time steps takes 3 cycles a step itself, and with its callees 2 s of a
   run of 2.5 s at 2 GHz.  Its share is 80%, and a step takes 2 * 2e9 / 100 = 4e7 cycles.

   Limits: the callees take as long with the loop's own data in any cache.  Their flops and bytes
   are not added, and their time on a full socket is not known. */
#include "listing/rows.h"

#include "base/arrays.h"
#include "base/number.h"
#include "ir/copy.h"

#include <math.h>

typedef struct counted_copy {
  const pm_loop_time *source;
  const pm_loop_copy *copy;
} counted_copy;

typedef PM_KEYED(counted_copy) counted_copies; /* by key_of */

static uint64_t key_of(const pm_nest *nest, uint32_t loop) {
  return pm_hash_mix((uintptr_t)nest, loop);
}

static counted_copies index_copies(pm_arena *arena, const pm_program_time *time) {
  counted_copies copies = {0};
  PM_EACH(source, time->loops)
    PM_EACH(copy, source->copies) {
      const pm_function *facts = &copy->stored->record.facts;
      if (copy->nest < facts->nests.count)
        *PM_INSERT(arena, copies, key_of(&facts->nests.at[copy->nest], copy->loop)) =
            (counted_copy){source, copy};
    }
  return copies;
}

static pm_part part_of(const pm_program_time *time, const counted_copy *counted) {
  const pm_loop_copy *copy = counted->copy;
  return (pm_part){.reach = PM_REACHED,
                   .source = counted->source,
                   .copy = copy,
                   .entries = copy->assumed ? NAN : copy->entries,
                   .iterations = copy->assumed ? NAN : copy->iterations,
                   .seconds = copy->assumed ? NAN : copy->seconds,
                   .own_seconds = copy->assumed ? NAN : copy->own_seconds,
                   .share = copy->seconds / time->assumed_seconds,
                   .own_share = copy->own_seconds / time->assumed_seconds};
}

void pm_add_parts(const pm_arena *arena, pm_rows *rows, const pm_program_time *time) {
  pm_arena scratch = pm_arena_scratch(arena);
  counted_copies copies = index_copies(&scratch, time);
  PM_EACH(row, *rows) {
    const counted_copy *counted = row->nest ? PM_FIND(copies, key_of(row->nest, row->index)) : NULL;
    if (counted)
      row->part = part_of(time, counted);
    else if (row->nest && pm_has_skeleton_p(&row->stored->record))
      row->part.reach = PM_UNREACHED;
    row->part.run = time;
  }
  pm_arena_release(&scratch);
}

const pm_derived_nests *pm_derived_of(const pm_program_time *time,
                                      const pm_stored_function *stored) {
  PM_EACH(function, time->derived)
    if (function->stored == stored)
      return &function->nests;
  return NULL;
}

/* ---- Callees ---- */

typedef struct by_bound {
  double seconds[PM_BOTTLENECKS];
} by_bound;

/* Returns the time of NODE by what bounds it, and adds that of each loop in it to LOOPS. */
static by_bound add_up_bounds(const pm_program_time *time, const pm_tree_node *node,
                              by_bound *loops) {
  bool loop = node->kind == PM_TREE_LOOP;
  by_bound sum = {{0}};
  sum.seconds[loop ? time->loops.at[node->index].bound : PM_BOUND_CORE] = node->own_seconds;
  PM_EACH(child, node->children) {
    by_bound within = add_up_bounds(time, child, loops);
    for (int bound = 0; bound < PM_BOTTLENECKS; bound++)
      sum.seconds[bound] += within.seconds[bound];
  }
  for (int bound = 0; loop && bound < PM_BOTTLENECKS; bound++)
    loops[node->index].seconds[bound] += sum.seconds[bound];
  return sum;
}

/* Returns the times by source loop. */
static const by_bound *bounds_of(pm_arena *arena, const pm_program_time *time) {
  by_bound *loops = PM_NEW(arena, by_bound, time->loops.count);
  add_up_bounds(time, &time->tree, loops);
  return loops;
}

static pm_bottleneck main_bound(const by_bound *times) {
  pm_bottleneck best = PM_BOUND_CORE;
  for (int bound = 0; bound < PM_BOTTLENECKS; bound++)
    best = times->seconds[bound] > times->seconds[best] ? (pm_bottleneck)bound : best;
  return best;
}

static bool completed_p(const pm_row *row) {
  const pm_loop_copy *copy = row->part.copy;
  return row->loop->status == PM_PARTIAL && pm_starts_with(row->loop->reason, "it calls ") &&
         copy && !copy->incomplete && copy->iterations > 0 &&
         pm_equal(row->cpu->name, row->part.run->machine->name);
}

/* Returns the cycles that an iteration of ROW takes in the run, beyond its OWN. */
static double cycles_beyond(const pm_row *row, double own) {
  const pm_loop_copy *copy = row->part.copy;
  double cycles = copy->seconds * row->cpu->clock_hertz / copy->iterations;
  return isfinite(cycles) && cycles > own ? cycles - own : 0;
}

/* LOOP is that of ROW, and has the time of its callees. */
static void set_range(pm_prediction *loop, const pm_row *row) {
  const pm_program_time *time = row->part.run;
  const pm_prediction *alone = row->alone;
  /* With an assumed count they may take any time, so the range stays that of the partial loop. */
  if (row->part.copy->assumed)
    return;
  /* The run has no range of its own if one of its counts is unknown. */
  double low = alone->cycles > 0 ? alone->range[0] / alone->cycles : 1;
  bool ranged = !isnan(time->seconds);
  loop->range[0] = pm_stored_value(loop->cycles * (ranged ? time->range[0] / time->seconds : low));
  loop->range[1] =
      pm_stored_value(loop->cycles * (ranged ? time->range[1] / time->seconds : 1 / low));
}

/* TOP is the row of the outermost loop of the nest. */
static void complete(pm_arena *arena, pm_row *row, const pm_row *top, pm_bottleneck bound) {
  const pm_program_time *time = row->part.run;
  const pm_loop_copy *copy = row->part.copy;
  pm_predictions *all = &row->stored->record.predictions;
  pm_prediction *loop = &all->at[row->loop - all->at];
  const pm_prediction *alone = row->alone = PM_DUPLICATE(arena, loop, 1);
  double added = cycles_beyond(row, loop->cycles);
  loop->status = PM_MODELLED;
  loop->reason = NULL;
  loop->assumptions |= PM_ASSUMES_CALLEES | (copy->assumed ? PM_ASSUMES_TRIP_COUNT : 0);
  loop->cycles = pm_stored_value(loop->cycles + added);
  loop->by_level.at = PM_DUPLICATE(arena, alone->by_level.at, alone->by_level.count);
  PM_EACH(cycles, loop->by_level)
    *cycles = pm_stored_value(*cycles + added);
  loop->bound = added > alone->cycles ? bound : loop->bound;
  loop->saturated_cycles = 0;
  loop->flops = loop->executed_flops = NAN;
  loop->warns = false;
  set_range(loop, row);
  loop->confidence = copy->assumed || time->confidence == PM_LOW ? PM_LOW : PM_MEDIUM;
  loop->nest_seconds =
      top->part.copy ? pm_stored_value(row->part.seconds / top->part.entries) : NAN;
}

void pm_add_callees(pm_arena *arena, pm_rows *rows) {
  const by_bound *bounds = NULL;
  const pm_row *top = rows->at;
  PM_EACH(row, *rows) {
    top = row->outer ? top : row;
    if (!completed_p(row))
      continue;
    const pm_program_time *time = row->part.run;
    bounds = bounds ? bounds : bounds_of(arena, time);
    complete(arena, row, top, main_bound(&bounds[row->part.source - time->loops.at]));
  }
}

void pm_add_callees_at(const pm_arena *arena, const pm_row *row, const pm_program_time *time,
                       pm_curve_point *point) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_row there = {.stored = row->stored, .cpu = row->cpu, .nest = row->nest, .index = row->index};
  pm_add_parts(&scratch, &(pm_rows){&there, 1, 1}, time);
  if (there.part.copy) {
    const by_bound *bounds = bounds_of(&scratch, time);
    double added = cycles_beyond(&there, point->cycles);
    if (added > point->cycles)
      point->bound = main_bound(&bounds[there.part.source - time->loops.at]);
    point->cycles = pm_stored_value(point->cycles + added);
  }
  point->flops = NAN;
  pm_arena_release(&scratch);
}

/* ---- The way there ---- */

typedef struct search {
  pm_arena *arena;
  const pm_program_time *time;
  uint32_t loop;
  pm_indices path;
  double most_seconds;
  pm_way_in way;
} search;

static void look_for(search *s, const pm_tree_node *node) {
  if (node->kind == PM_TREE_FUNCTION)
    *PM_PUSH(s->arena, s->path) = node->index;
  if (node->kind == PM_TREE_LOOP && node->index == s->loop &&
      (!s->way.paths++ || node->seconds > s->most_seconds)) {
    s->most_seconds = node->seconds;
    s->way.functions.count = 0;
    PM_EACH(function, s->path)
      *PM_PUSH(s->arena, s->way.functions) = s->time->functions.at[*function].name;
  }
  PM_EACH(child, node->children)
    look_for(s, child);
  s->path.count -= node->kind == PM_TREE_FUNCTION;
}

pm_way_in pm_way_to(pm_arena *arena, const pm_part *part) {
  search s = {arena, part->run, .loop = (uint32_t)(part->source - part->run->loops.at)};
  look_for(&s, &part->run->tree);
  return s.way;
}
