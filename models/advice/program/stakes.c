/* Makes a subject of advice of each innermost loop of a run, for each way in which its leaf was
   timed.  So a smoother that runs on five levels of a grid is five stakes, and a change that helps
   on the finest level pays for what it loses on the others.

   The loops around the leaf and its neighbours are as they are in their longest entries.  A stake
   holds the start of its team too, which the run charges to the function.

   Limit: only the longest ways count, as long as they have a 5,000th of the time. */
#include "advice/program/stakes.h"

#include "base/number.h"
#include "cpu/teams.h"
#include "ir/copy.h"

#include <math.h>

enum { MAX_LEAF_TIMES = 400 };
static const double least_share = 2e-4;

typedef struct timed_leaf {
  pm_timed_function *function;
  const pm_leaf_time *time;
  uint32_t order;
} timed_leaf;

static uint64_t key_of(const pm_stored_function *stored, uint32_t nest, uint32_t loop) {
  return pm_hash_mix((uintptr_t)stored, (uint64_t)nest << 32 | loop);
}

/* Returns a subject, without its loop, for the nest at POSITION of FUNCTION.  TIME may be NULL. */
static pm_subject time_nest(pm_timer *timer, pm_timed_function *function, uint32_t position,
                            const pm_leaf_time *time) {
  pm_arena *arena = timer->arena;
  const pm_stored_function *stored = function->code.linked->stored;
  const pm_function *facts = &stored->record.facts;
  pm_derived_nests *derived = PM_NEW(arena, pm_derived_nests, 1);
  *derived = pm_derive_nests_at(timer, function, time);
  pm_inputs *inputs = PM_NEW(arena, pm_inputs, 1);
  *inputs = pm_inputs_in_unit(timer, stored->unit);
  inputs->derived = derived;
  inputs->in_run = false;
  inputs->cores = time ? (uint32_t)time->threads : 1;
  inputs->ranks = time ? (uint32_t)round(time->cores / time->threads) : inputs->ranks;
  pm_advice_request *request = PM_NEW(arena, pm_advice_request, 1);
  *request =
      (pm_advice_request){pm_start_studies(arena, facts, inputs), timer->machine, .inputs = inputs};
  pm_study *study = pm_study_of(request->studies, &facts->nests.at[position]);
  pm_timed_nest *timed = PM_NEW(arena, pm_timed_nest, 1);
  *timed = pm_time_cases(arena, facts, pm_estimate_of(study), timer->machine, inputs, false);
  return (pm_subject){arena,
                      request,
                      study,
                      position,
                      .inputs = inputs,
                      .timed = timed,
                      .tests = PM_NEW(arena, pm_dependences *, 1)};
}

static const pm_subject *subject_for(const pm_subject *nest, uint32_t loop) {
  const pm_timed_loop *own = &nest->timed->loops[loop];
  if (!own->code.main || !(own->iterations > 0) ||
      (own->has_inner && !pm_only_retries_within_p(nest->timed->workload.nest, loop)))
    return NULL;
  pm_subject *subject = pm_duplicate(nest->arena, nest, 1, sizeof *subject);
  subject->loop = loop;
  pm_time_subject(subject->arena, subject, nest->timed);
  if (!(subject->cycles > 0))
    return NULL;
  pm_predict_subject(subject->arena, subject);
  return subject;
}

pm_standing_loop pm_standing_loop_of(pm_arena *arena, const pm_subject *subject) {
  return (pm_standing_loop){arena, subject->timed, subject->study, subject->loop, *subject->tests};
}

/* Returns the cycles of an iteration of LOOP's own body that start and end its team. */
static double meeting_cycles(const pm_timed_nest *timed, uint32_t loop) {
  const pm_loop_info *loops = timed->workload.analysis->loops;
  double cycles = timed->loops[loop].timing.penalties[PM_PENALTY_FORK_JOIN];
  for (uint32_t inner = loop + 1; inner < loops[loop].end; inner = loops[inner].end)
    cycles -= pm_repeats(&timed->workload, inner) *
              timed->loops[inner].timing.penalties[PM_PENALTY_FORK_JOIN];
  return pm_max(0, cycles);
}

/* Returns the position of the loop that the user has written at or around LOOP, plus 1; or 0. */
static uint32_t source_of(const pm_stakes *stakes, const pm_stored_function *stored,
                          const pm_subject *nest, uint32_t loop) {
  uint32_t number = 0;
  for (int at = (int)loop; at >= 0 && !number;
       at = nest->timed->workload.analysis->loops[at].parent)
    number = pm_map_get(&stakes->sources, key_of(stored, nest->position, (uint32_t)at));
  return number;
}

static void add_stakes(pm_stakes *stakes, const timed_leaf *leaf) {
  pm_timer *timer = stakes->timer;
  const pm_costed *code = &leaf->function->code;
  const pm_cycle *cycles = code->linked->skeleton.cycles.at;
  uint32_t first = leaf->time->entry->loop->index;
  pm_subject nest = time_nest(timer, leaf->function, cycles[first].nest - 1, leaf->time);
  uint32_t holder = 0, held_end = 0; /* the last subject, and the end of the loops within it */
  for (uint32_t cycle = first; cycle < code->loops[first].end; cycle++) {
    if (code->loops[cycle].costing != PM_BY_MODEL)
      continue;
    uint32_t loop = cycles[cycle].loop;
    uint32_t source = source_of(stakes, code->linked->stored, &nest, loop);
    const pm_price *price = &leaf->time->prices[cycle - first];
    double seconds = leaf->time->iterations[cycle - first] *
                     (price->cycles + meeting_cycles(nest.timed, loop)) /
                     timer->machine->clock_hertz;
    if (cycle < held_end) {
      stakes->all.at[holder].seconds += seconds;
      continue;
    }
    const pm_subject *subject =
        source && !leaf->function->foreign ? subject_for(&nest, loop) : NULL;
    pm_stake *stake = PM_PUSH(timer->arena, stakes->all);
    *stake =
        (pm_stake){leaf->time, leaf->function, loop, source - 1, seconds, {1, 1}, subject, false};
    if (price->cycles > 0)
      stake->doubt = (pm_factors){price->least / price->cycles, price->most / price->cycles};
    if (!subject)
      continue;
    pm_standing_loop standing = pm_standing_loop_of(timer->arena, subject);
    stake->tried = !(subject->nest->loops.at[loop].flags & PM_LOOP_IGNORED) &&
                   !pm_why_untried(&standing, subject->prediction);
    holder = stakes->all.count - 1;
    held_end = code->loops[cycle].end;
  }
}

static int by_cycles(const void *a, const void *b) {
  const timed_leaf *left = a;
  const timed_leaf *right = b;
  int order = PM_ORDER(right->time->cycles, left->time->cycles);
  return order ? order : PM_ORDER(left->order, right->order);
}

pm_stakes pm_stakes_of(pm_timer *timer, const pm_program_time *time) {
  pm_stakes stakes = {.time = time, .timer = timer};
  for (uint32_t at = 0; at < time->loops.count; at++)
    PM_EACH(copy, time->loops.at[at].copies)
      pm_map_set(timer->arena, &stakes.sources, key_of(copy->stored, copy->nest, copy->loop),
                 at + 1);
  PM_ARRAY(timed_leaf) leaves = {0};
  double least = least_share * time->assumed_seconds * timer->machine->clock_hertz;
  PM_EACH(function, timer->functions)
    for (uint32_t cycle = 0; cycle < (*function)->code.linked->skeleton.cycles.count; cycle++)
      PM_EACH(way, (*function)->loops[cycle].times) {
        timed_leaf leaf = {*function, *way, leaves.count};
        if ((*way)->cycles > least)
          *PM_PUSH(timer->arena, leaves) = leaf;
      }
  PM_SORT(leaves, by_cycles);
  for (uint32_t i = 0; i < leaves.count && i < MAX_LEAF_TIMES; i++)
    add_stakes(&stakes, &leaves.at[i]);
  return stakes;
}

pm_standing pm_standing_of_copy(pm_arena *arena, const pm_stakes *stakes,
                                const pm_loop_copy *copy) {
  PM_EACH(function, stakes->timer->functions) {
    if ((*function)->code.linked->stored != copy->stored || (*function)->foreign ||
        copy->stored->record.facts.nests.at[copy->nest].skipped)
      continue;
    pm_subject nest = time_nest(stakes->timer, *function, copy->nest, NULL);
    const pm_subject *subject = subject_for(&nest, copy->loop);
    pm_standing_loop loop = {arena, nest.timed, nest.study, copy->loop, NULL};
    if (subject)
      return pm_standing_of(&loop, subject->prediction);
    if (nest.timed->loops[copy->loop].has_inner)
      return pm_standing_around(&loop);
  }
  return (pm_standing){.untried = "the loop model has no time for it"};
}
