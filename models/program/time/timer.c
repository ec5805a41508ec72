/* The tables of a timer, and how a team shares work.

   The threads of a team get equal numbers of the iterations of a shared loop, and the loop takes as
   long as the one with the most: 10 iterations on 4 threads take 3 / 10 of their serial time.

   Limit: all iterations are taken to cost the same, whatever the schedule. */
#include "program/time/timer.h"

#include "base/number.h"
#include "workload/workload.h"

#include <math.h>

pm_counts pm_new_counts(pm_arena *arena, const pm_skeleton *skeleton) {
  uint32_t blocks = skeleton->blocks.count;
  uint32_t cycles = skeleton->cycles.count;
  return (pm_counts){PM_NEW(arena, double, blocks), PM_NEW(arena, double, cycles),
                     PM_NEW(arena, double, cycles), PM_NEW(arena, uint32_t, blocks),
                     PM_NEW(arena, uint32_t, cycles)};
}

pm_timed_function *pm_timed_function_of(pm_timer *timer, const pm_linked *linked) {
  pm_timed_function **known = PM_FIND(timer->functions, (uintptr_t)linked);
  if (known)
    return *known;
  pm_arena *arena = timer->scratch;
  const pm_stored_function *stored = linked->stored;
  pm_timed_function *function = PM_NEW(arena, pm_timed_function, 1);
  *function = (pm_timed_function){
      pm_cost_function(arena, linked, timer->machine),
      pm_new_counts(arena, &linked->skeleton),
      pm_new_counts(arena, &linked->skeleton),
      PM_NEW(arena, pm_loop_sums, linked->skeleton.cycles.count),
      PM_NEW(arena, const struct pm_analysis *, stored->record.facts.nests.count),
      .foreign = stored->unit && !pm_equal(stored->unit->isa, timer->machine->isa)};
  if (timer->trace->problem)
    pm_add_stalls(timer, function);
  return *PM_INSERT(arena, timer->functions, (uintptr_t)linked) = function;
}

static uint64_t key_of(const pm_action *action, pm_runner runner) {
  return (uintptr_t)action + runner;
}

pm_call_body *pm_body_of_call(pm_timer *timer, const pm_action *call, pm_runner runner) {
  uint64_t key = call->within ? key_of(call->within, runner) : (uintptr_t)call->callee;
  pm_call_body **known = PM_FIND(timer->bodies, key);
  if (known)
    return *known;
  pm_call_body *body = PM_NEW(timer->scratch, pm_call_body, 1);
  *body = (pm_call_body){call->within, pm_timed_function_of(timer, call->callee), runner,
                         .number = timer->bodies.count};
  return *PM_INSERT(timer->scratch, timer->bodies, key) = body;
}

/* Returns the iterations in LIST of the outermost loops that the user has written. */
static double written_iterations(const pm_costed *code, const pm_action *list) {
  double iterations = 0;
  for (const pm_action *action = list; action; action = action->next)
    if (action->kind == PM_ACTION_LOOP && !pm_loop_has_p(code, action->index, PM_LOOP_SYNTHETIC))
      iterations += action->weight * action->iterations;
    else if (action->kind == PM_ACTION_LOOP || action->kind == PM_ACTION_REPEAT)
      iterations += action->weight * written_iterations(code, action->within);
  return iterations;
}

double pm_enter(const pm_timer *timer, const pm_costed *code, const pm_action *action,
                pm_runner *runner) {
  if (action->kind == PM_ACTION_CALL && action->flags & PM_ACTION_TEAM && timer->threads > 1) {
    /* A team within a team has one thread. */
    *runner = *runner == PM_ONE_THREAD ? PM_WHOLE_TEAM : PM_EACH_THREAD;
    return 1;
  }
  bool loop = action->kind == PM_ACTION_LOOP;
  if (*runner != PM_WHOLE_TEAM || !(action->flags & PM_ACTION_SHARED ||
                                    (loop && pm_loop_has_p(code, action->index, PM_LOOP_PARALLEL))))
    return 1;
  *runner = PM_EACH_THREAD;
  if (!loop)
    return 1.0 / timer->threads;
  double parts = action->iterations;
  if (pm_loop_has_p(code, action->index, PM_LOOP_SYNTHETIC))
    parts = pm_max(parts, written_iterations(code, action->within));
  return parts > 1 ? ceil(parts / timer->threads) / parts : 1;
}

double pm_active_cores(const pm_timer *timer, pm_runner runner) {
  return pm_max(1, timer->inputs.ranks) * (runner == PM_ONE_THREAD ? 1 : timer->threads);
}

const pm_sample *pm_samples_of(const pm_timer *timer, const pm_action *action, pm_runner runner) {
  return PM_FIND(timer->samples, key_of(action, runner));
}

pm_sample *pm_sample_for(pm_timer *timer, const pm_action *action, pm_runner runner,
                         pm_leaf_time *leaf) {
  uint64_t key = key_of(action, runner);
  uint32_t first = pm_map_get(&timer->samples.numbers, key);
  for (uint32_t at = first; at; at = timer->samples.at[at - 1].next)
    if (timer->samples.at[at - 1].leaf == leaf)
      return &timer->samples.at[at - 1];
  pm_sample *sample = PM_INSERT(timer->scratch, timer->samples, key);
  *sample = (pm_sample){.leaf = leaf, .next = first};
  return sample;
}

pm_price pm_price_of_call(const pm_timer *timer, pm_library_cost cost) {
  double factor = cost.rough ? 2 : 1 + 2 * timer->machine->tolerance;
  return pm_price_of(cost.cycles, cost.cycles / factor, cost.cycles * factor,
                     cost.rough ? PM_LOW : PM_MEDIUM);
}

void pm_add_hints(pm_arena *arena, const pm_size_inputs *all, pm_size_inputs *hints) {
  pm_inputs resolved = pm_case_of(arena, &(pm_inputs){.sizes = *all}, 0);
  PM_EACH(input, resolved.sizes)
    if (pm_starts_with(input->symbol, PM_BRANCH) || pm_starts_with(input->symbol, PM_PATTERN) ||
        pm_starts_with(input->symbol, PM_LOCALITY))
      *PM_PUSH(arena, *hints) = *input;
}
