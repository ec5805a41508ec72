/* Spares the interpreter a call that it has seen before.  Without that, functions that each call
   the next one twice would take time that doubles with each.

   The memo of a call has what it read of the memory that it was entered with, and what it changed.
   A later call with equal arguments that would read the same does the same. */
#include "program/count/counter.h"

enum { LEAST_FUEL = 150, MAX_READINGS = 512, MAX_CHANGES = 512 };
/* After so much fuel, calls that have all been alike are sampled, ever more seldom. */
enum { SAMPLING_FUEL = PM_FUEL / 4, LEAST_SAMPLES = 4, SAMPLING_PERIOD = 16 };
static const double alike = 1.1;

typedef struct change {
  uint64_t key;
  uint32_t stored_at;
  const pm_slot *slot;
  const pm_patch *patch;
} change;

typedef struct pm_memo {
  pm_action *within;
  pm_value result;
  pm_visits visits;
  PM_ARRAY(pm_reading) readings;
  PM_ARRAY(change) changes;
  double work;
  uint32_t called_at;
  uint32_t depths, trial_started_at; /* that its values change at; of the innermost such trial */
} pm_memo;

static uint64_t hash_value(uint64_t hash, const pm_value *value) {
  uint64_t rest = (uint64_t)value->object << 32 ^ value->rough ^ (uint64_t)value->doubts << 12 ^
                  (uint64_t)(value->traits & ~PM_IS_LITERAL) << 48 ^ (uint64_t)value->kind << 60;
  return pm_hash_mix(hash + (uintptr_t)value->slopes, pm_scramble(rest) + (uint64_t)value->whole);
}

uint64_t pm_hash_arguments(const pm_call *call) {
  uint64_t hash = hash_value(0, &call->chain);
  for (uint32_t i = 0; i < call->count; i++)
    hash = hash_value(hash, &call->arguments[i]);
  return hash;
}

static uint64_t key_of(const pm_counter *c, const pm_unit_function *function, const pm_call *call) {
  return pm_hash_mix(pm_hash_arguments(call),
                     (call->sites ? (uintptr_t)call->sites : (uintptr_t)function) +
                         (c->team != NULL));
}

pm_memo_start pm_start_memo(pm_counter *c, const pm_unit_function *function, const pm_call *call) {
  pm_memo_start start = {key_of(c, function, call),
                         c->fuel,
                         pm_keep_memory(c),
                         ++c->clock,
                         c->called_at,
                         c->readings.count,
                         c->holdings.count,
                         pm_open_visits(c),
                         pm_varies(&call->chain)};
  for (uint32_t i = 0; i < call->count; i++)
    start.depths |= pm_varies(&call->arguments[i]);
  c->called_at = start.called_at;
  return start;
}

static int by_time(const void *a, const void *b) {
  return PM_ORDER(((const change *)a)->stored_at, ((const change *)b)->stored_at);
}

static bool find_changes_p(pm_counter *c, const pm_memo_start *start, pm_memo *memo) {
  uint32_t first = c->differences.count;
  pm_trie_compare(c->work, start->memory, c->memory, &c->differences);
  bool few = c->differences.count - first <= MAX_CHANGES;
  for (uint32_t i = first; few && i < c->differences.count; i++) {
    pm_difference place = c->differences.at[i];
    const pm_slot *slot = place.after;
    const pm_patches *patches = place.after;
    if (place.after && (place.key & PM_PATCHES) != PM_PATCHES)
      *PM_PUSH(c->work, memo->changes) = (change){place.key, slot->stored_at, slot, NULL};
    else if (place.after)
      PM_EACH(patch, *patches)
        if ((*patch)->stored_at > start->called_at)
          *PM_PUSH(c->work, memo->changes) = (change){place.key, (*patch)->stored_at, NULL, *patch};
  }
  c->fuel += c->differences.count - first;
  c->differences.count = first;
  PM_SORT(memo->changes, by_time);
  return few;
}

static bool repeatable_p(const pm_counter *c, const pm_memo_start *start) {
  if (c->unlogged_at >= start->called_at || c->readings.count - start->first_reading > MAX_READINGS)
    return false;
  for (uint32_t at = start->first_object; at < c->holdings.count; at++)
    if (c->trace.objects.at[at].kind == PM_OBJECT_HEAP && !c->holdings.at[at].freed)
      return false;
  return true;
}

static double work_in(const pm_action *list) {
  double work = 0;
  for (const pm_action *action = list; action; action = action->next)
    work += action->weight *
            (1 + (action->kind == PM_ACTION_CALL ? action->iterations : work_in(action->within)));
  return work;
}

static bool builds_p(pm_counter *c, const pm_memo_start *start, const pm_value *result) {
  uint32_t first = c->differences.count;
  bool builds = result->kind == PM_WHOLE;
  pm_trie_compare(c->work, start->memory, c->memory, &c->differences);
  for (uint32_t i = first; i < c->differences.count; i++) {
    pm_difference place = c->differences.at[i];
    const pm_patches *patches = place.after;
    if (place.after && (place.key & PM_PATCHES) != PM_PATCHES)
      builds |= ((const pm_slot *)place.after)->value.kind == PM_WHOLE;
    else if (place.after)
      PM_EACH(patch, *patches)
        builds |= (*patch)->stored_at > start->called_at && (*patch)->type &&
                  (*patch)->value.kind == PM_WHOLE;
  }
  c->differences.count = first;
  return builds;
}

bool pm_unsampled_p(pm_counter *c, const pm_unit_function *function, const pm_call *call) {
  pm_callee_state *state = &c->functions[function->linked.number];
  if (state->fuel < SAMPLING_FUEL / 2)
    return false;
  uint64_t site = pm_hash_mix((uintptr_t)call->statement, (uintptr_t)function);
  for (uint32_t i = 0; i < call->count; i++)
    site = pm_hash_mix(site, call->arguments[i].object);
  if (pm_map_add(c->work, &c->sampled, site) || state->fuel < SAMPLING_FUEL || state->builds ||
      state->dear_calls < LEAST_SAMPLES || state->most_work > alike * state->least_work)
    return false;
  state->alike_calls++;
  return state->alike_calls % SAMPLING_PERIOD || state->alike_calls & (state->alike_calls - 1);
}

void pm_end_memo(pm_counter *c, const pm_memo_start *start, pm_action *action,
                 const pm_value *result) {
  pm_callee_state *state = &c->functions[action->callee->number];
  bool dear = result && c->fuel - start->fuel >= LEAST_FUEL;
  pm_visits visits = pm_close_visits(c, start->outer_visits, dear ? c->work : NULL);
  bool repeatable = repeatable_p(c, start);
  action->iterations = work_in(action->within);
  if (dear) {
    state->least_work =
        state->dear_calls++ ? fmin(state->least_work, action->iterations) : action->iterations;
    state->most_work = fmax(state->most_work, action->iterations);
    state->builds = state->builds || builds_p(c, start, result);
    pm_memo *memo = PM_NEW(c->work, pm_memo, 1);
    *memo = (pm_memo){action->within, *result, visits, .called_at = start->called_at,
                      .depths = start->depths};
    memo->work = action->iterations;
    state->latest = memo;
    for (uint32_t i = start->first_reading; repeatable && i < c->readings.count; i++) {
      *PM_PUSH(c->work, memo->readings) = c->readings.at[i];
      memo->depths |= pm_varies(&c->readings.at[i].value);
    }
    c->fuel += memo->readings.count;
    memo->depths &= (1U << c->depth) - 1;
    memo->trial_started_at =
        memo->depths ? c->trials[31 - __builtin_clz(memo->depths)].started_at : 0;
    if (repeatable && find_changes_p(c, start, memo)) {
      const pm_memo **earlier = PM_FIND(c->memos, start->key);
      *(earlier ? earlier : PM_INSERT(c->work, c->memos, start->key)) = memo;
    }
  }
  /* The caller has read what was older than itself. */
  uint32_t kept = start->first_reading;
  c->called_at = start->outer_called_at;
  c->unlogged_at =
      repeatable || c->readings.count - kept <= MAX_READINGS ? c->unlogged_at : c->clock;
  for (uint32_t i = kept; c->unlogged_at < c->called_at && i < c->readings.count; i++)
    if (c->readings.at[i].stored_at < c->called_at &&
        c->holdings.at[c->readings.at[i].object].born_at < c->called_at)
      c->readings.at[kept++] = c->readings.at[i];
  c->readings.count = kept;
}

static bool holds_p(pm_counter *c, const pm_memo *memo) {
  uint32_t depth = memo->depths ? 31 - __builtin_clz(memo->depths) : 0;
  if (memo->depths && (depth >= c->depth || c->trials[depth].started_at != memo->trial_started_at))
    return false;
  PM_EACH(reading, memo->readings) {
    c->fuel++;
    if (!reading->type) {
      if (c->holdings.at[reading->object].changed_at > memo->called_at)
        return false;
      continue;
    }
    pm_value now = pm_peek(c, c->memory, reading->object, reading->offset, reading->type).value;
    if (hash_value(0, &now) != hash_value(0, &reading->value))
      return false;
  }
  return true;
}

static void take_over(pm_counter *c, const pm_memo *memo, pm_action *action) {
  action->within = memo->within;
  action->iterations = memo->work;
  action->flags |= PM_ACTION_AGAIN;
  c->fuel += memo->visits.count;
  PM_EACH(own, memo->visits) {
    pm_visit visit = *own;
    visit.moves = pm_slopes_outside(visit.moves, c->depth);
    visit.scatters &= (1U << c->depth) - 1;
    pm_add_visit(c, visit, false);
  }
}

bool pm_replay(pm_counter *c, const pm_unit_function *function, const pm_call *call,
               pm_action *action, pm_value *result) {
  const pm_memo *const *found = c->functions[function->linked.number].latest
                                    ? PM_FIND(c->memos, key_of(c, function, call))
                                    : NULL;
  if (!found || !holds_p(c, *found))
    return false;
  const pm_memo *memo = *found;
  PM_EACH(reading, memo->readings)
    pm_read_again(c, reading);
  PM_EACH(own, memo->changes) {
    uint32_t object = (uint32_t)(own->key >> PM_OFFSET_BITS);
    if (own->patch) {
      pm_put_patch(c, object, *own->patch);
    } else {
      pm_slot slot = *own->slot;
      slot.read_at = 0;
      pm_put(c, object, (int64_t)(own->key & PM_PATCHES), slot);
    }
  }
  take_over(c, memo, action);
  *result = memo->result;
  return true;
}

bool pm_imitate(pm_counter *c, pm_action *action, pm_value *result) {
  const pm_memo *memo = c->functions[action->callee->number].latest;
  if (!memo)
    return false;
  take_over(c, memo, action);
  *result = memo->result.object ? pm_fixed(memo->result, 0) : pm_unknown_value(PM_IS_DATA);
  c->unlogged_at = c->clock;
  return true;
}
