/* Works out expressions and lists.  A name in an expression is another given size: the last one for
   the same function, else the last for all.  A result is rounded down, unless it is a trip count.
   All lists run in step, as the extents of the levels of a multigrid do. */
#include "workload/given/input.h"

#include "base/number.h"
#include "workload/given/expression.h"
#include "workload/given/index.h"

#include <math.h>
#include <string.h>

enum { MAX_CHAIN = 64 }; /* of sizes that are defined by one another */
typedef enum progress { UNTOUCHED, STARTED, RESOLVED, FAILED } progress;

typedef struct resolver {
  const pm_size_inputs *inputs;
  pm_map latest;     /* the hash of a name -> 1 + the position of its last statement */
  uint32_t *earlier; /* likewise, by statement: the one before it */
  pm_size_input *results;
  progress *states;
  uint32_t which, current, depth;
  const pm_size_input *culprit; /* the first that failed */
} resolver;

static bool resolve(resolver *r, uint32_t index, pm_error *error);

/* Starts the message with the place of INPUT, if that is known.  Returns false. */
static bool locate(const pm_size_input *input, pm_error *error) {
  pm_error problem = *error;
  return PM_FAIL(error, "%s%s", input->place ? input->place : "", problem.message);
}

bool pm_replaces_p(const pm_size_input *later, const pm_size_input *earlier) {
  return !later->line && pm_equal(later->symbol, earlier->symbol) &&
         pm_equal(later->function, earlier->function);
}

static uint64_t hash_of_name(const char *function, const char *symbol, size_t length) {
  return pm_hash_mix(function ? pm_hash_string(function) : 0,
                     pm_hash_bytes(PM_HASH_SEED, symbol, length));
}

static uint64_t hash_of(const pm_size_input *input) {
  return hash_of_name(input->function, input->symbol, strlen(input->symbol));
}

const bool *pm_find_replaced(pm_arena *arena, const pm_size_inputs *inputs) {
  bool *replaced = PM_NEW(arena, bool, inputs->count);
  pm_map later = {0};
  for (uint32_t i = inputs->count; i-- > 0;) {
    replaced[i] = pm_map_get(&later, hash_of(&inputs->at[i]));
    if (!inputs->at[i].line)
      pm_map_set(arena, &later, hash_of(&inputs->at[i]), 1);
  }
  return replaced;
}

/* Any other statement goes before a pragma, and then one for the function before one for all. */
static const pm_size_input *find_operand(const resolver *r, const pm_size_input *user,
                                         const char *name, size_t length) {
  const pm_size_input *pragma = NULL;
  for (int scoped = user->function != NULL; scoped >= 0; scoped--)
    for (uint32_t number =
             pm_map_get(&r->latest, hash_of_name(scoped ? user->function : NULL, name, length));
         number; number = r->earlier[number - 1]) {
      const pm_size_input *input = &r->inputs->at[number - 1];
      if (input != user && !input->line)
        return input;
      if (input != user && !pragma && (!user->line || input->line <= user->line))
        pragma = input;
    }
  return pragma;
}

static bool look_up(void *context, const char *name, size_t length, double *value,
                    pm_error *error) {
  resolver *r = context;
  const pm_size_input *user = &r->inputs->at[r->current];
  const pm_size_input *found = find_operand(r, user, name, length);
  if (!found)
    return PM_FAIL(
        error,
        "expected a whole number for %s, or sizes that are given, found '%s'; %.*s is not given",
        user->symbol, user->text, (int)length, name);
  uint32_t own = r->current;
  uint32_t index = (uint32_t)(found - r->inputs->at);
  bool valid = resolve(r, index, error);
  r->current = own;
  *value = r->results[index].value;
  r->results[own].listed |= r->results[index].listed;
  /* Little is to be expected of the last of several cases, or of a 0 that is meant. */
  if (r->results[index].listed || (*value <= 0 && !r->results[index].doubtful))
    r->results[own].doubtful = false;
  return valid;
}

static bool evaluate(resolver *r, uint32_t index, pm_error *error) {
  pm_size_input *result = &r->results[index];
  r->current = index;
  if (!pm_evaluate(result->text, look_up, r, &result->value, error))
    return false;
  bool trips = pm_starts_with(result->symbol, PM_TRIPS);
  if (!(fabs(result->value) <= PM_ANYWHERE) || (trips && result->value < 0))
    return PM_FAIL(error, "%s is given as '%s', which is out of range", result->symbol,
                   result->text);
  result->value = trips ? result->value : floor(result->value + 1e-9);
  return true;
}

static bool resolve(resolver *r, uint32_t index, pm_error *error) {
  pm_size_input *result = &r->results[index];
  if (r->states[index] == STARTED || r->depth > MAX_CHAIN)
    return PM_FAIL(error, "%s is given in terms of itself, or through more than %d sizes",
                   result->symbol, MAX_CHAIN);
  if (r->states[index] != UNTOUCHED)
    return r->states[index] == RESOLVED;
  r->states[index] = STARTED;
  r->depth++;
  bool valid = true;
  result->listed = result->values.count > 1;
  if (result->values.count)
    result->value = result->values.at[r->which < result->values.count ? r->which : 0];
  else if (result->text && !pm_starts_with(result->symbol, PM_SAME))
    valid = evaluate(r, index, error);
  r->depth--;
  if (!valid && !r->culprit) {
    r->culprit = result;
    locate(result, error);
  }
  r->states[index] = valid ? RESOLVED : FAILED;
  return valid;
}

bool pm_resolve_sizes(pm_arena *arena, const pm_size_inputs *inputs, uint32_t which,
                      pm_size_inputs *resolved, pm_error *error) {
  resolver r = {.inputs = inputs,
                .earlier = PM_NEW(arena, uint32_t, inputs->count),
                .results = PM_NEW(arena, pm_size_input, inputs->count),
                .states = PM_NEW(arena, progress, inputs->count),
                .which = which};
  bool valid = true;
  const bool *replaced = pm_find_replaced(arena, inputs);
  for (uint32_t i = 0; i < inputs->count; i++) {
    r.results[i] = inputs->at[i];
    r.earlier[i] = pm_map_get(&r.latest, hash_of(&inputs->at[i]));
    pm_map_set(arena, &r.latest, hash_of(&inputs->at[i]), i + 1);
  }
  *resolved = (pm_size_inputs){0};
  for (uint32_t i = 0; i < inputs->count; i++) {
    pm_error later;
    bool open = inputs->at[i].text || inputs->at[i].values.count;
    if (open && replaced[i])
      continue;
    if (resolve(&r, i, valid ? error : &later))
      *PM_PUSH(arena, *resolved) = r.results[i];
    else
      valid = false;
  }
  return valid;
}

static bool holds_p(const pm_size_inputs *inputs, uint32_t position) {
  for (uint32_t later = position + 1; later < inputs->count; later++)
    if (pm_replaces_p(&inputs->at[later], &inputs->at[position]))
      return false;
  return true;
}

/* Returns the last list that holds and has weights, else the last that holds, else NULL. */
static const pm_size_input *leading_list(const pm_size_inputs *inputs) {
  const pm_size_input *found = NULL;
  for (uint32_t i = inputs->count; i-- > 0 && !(found && found->weights.count);)
    if (inputs->at[i].values.count > 1 && (!found || inputs->at[i].weights.count) &&
        holds_p(inputs, i))
      found = &inputs->at[i];
  return found;
}

uint32_t pm_case_count(const pm_size_inputs *inputs) {
  const pm_size_input *list = leading_list(inputs);
  return list ? (uint32_t)pm_min(list->values.count, PM_MAX_CASES) : 1;
}

double pm_case_weight(const pm_size_inputs *inputs, uint32_t which) {
  const pm_size_input *list = leading_list(inputs);
  return list && which < list->weights.count && list->weights.at[which] > 0
             ? list->weights.at[which]
             : 1;
}

static bool same_numbers_p(const pm_numbers *a, const pm_numbers *b) {
  return a->count == b->count && memcmp(a->at, b->at, a->count * sizeof *a->at) == 0;
}

/* Also sets *CASES. */
static bool check_lists(pm_arena *arena, const pm_size_inputs *inputs, uint32_t *cases,
                        pm_error *error) {
  const bool *replaced = pm_find_replaced(arena, inputs);
  pm_size_inputs lists = {0};
  for (uint32_t i = 0; i < inputs->count; i++)
    if (inputs->at[i].values.count > 1 && !replaced[i])
      *PM_PUSH(arena, lists) = inputs->at[i];
  const pm_size_input *list = leading_list(&lists);
  *cases = pm_case_count(&lists);
  PM_EACH(input, lists)
    if (list && (input->values.count != list->values.count ||
                 (input->weights.count && !same_numbers_p(&input->weights, &list->weights)))) {
      pm_error_set(error, "the lists of %s and %s run in step, but differ in length or in weights",
                   input->symbol, list->symbol);
      return locate(input, error);
    }
  return true;
}

/* A pragma that follows what has been checked needs no more than its own operands. */
bool pm_check_sizes(pm_arena *arena, pm_size_inputs *inputs, pm_error *error) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_size_inputs checked = *inputs;
  uint32_t known = pm_index_sizes(arena, inputs);
  if (known && known + 1 == inputs->count && inputs->at[known].line) {
    pm_words words = pm_words_of_size(&scratch, &inputs->at[known]);
    checked = inputs->at[known].text ? pm_select_sizes(&scratch, inputs, NULL, &words)
                                     : (pm_size_inputs){0};
  }
  uint32_t cases;
  bool valid = check_lists(&scratch, &checked, &cases, error);
  for (uint32_t which = 0; valid && which < cases; which++) {
    pm_arena own = pm_arena_scratch(arena);
    valid = pm_resolve_sizes(&own, &checked, which, &(pm_size_inputs){0}, error);
    pm_arena_release(&own);
  }
  pm_arena_release(&scratch);
  inputs->index = valid ? inputs->index : NULL;
  return valid;
}
