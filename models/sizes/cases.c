/* Works out expressions and lists.  A name in an expression is another given size: the last one for
   the same function, else the last for all.  A result is rounded down, unless it is a trip count.
   All lists run in step, as the extents of the levels of a multigrid do. */
#include "sizes/input.h"

#include "base/number.h"
#include "sizes/expression.h"

#include <math.h>
#include <string.h>

enum { MAX_CHAIN = 64 }; /* of sizes that are defined by one another */
typedef enum progress { UNTOUCHED, STARTED, RESOLVED, FAILED } progress;

typedef struct resolver {
  const pm_size_inputs *inputs;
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

bool pm_overridden_p(const pm_size_inputs *inputs, const pm_size_input *input) {
  for (const pm_size_input *later = input + 1; later < inputs->at + inputs->count; later++)
    if (pm_equal(later->symbol, input->symbol) && pm_equal(later->function, input->function) &&
        !later->line)
      return true;
  return false;
}

static bool look_up(void *context, const char *name, size_t length, double *value,
                    pm_error *error) {
  resolver *r = context;
  const pm_size_input *user = &r->inputs->at[r->current];
  const pm_size_input *found = NULL;
  int best = 0;
  PM_EACH(input, *r->inputs) {
    int rank = (input->function ? 2 : 1) + (input->line ? 0 : 2);
    if (input != user && rank >= best && strlen(input->symbol) == length &&
        strncmp(input->symbol, name, length) == 0 &&
        (!input->function || pm_equal(input->function, user->function)) &&
        (!user->line || input->line <= user->line)) {
      found = input;
      best = rank;
    }
  }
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
                .results = PM_NEW(arena, pm_size_input, inputs->count),
                .states = PM_NEW(arena, progress, inputs->count),
                .which = which};
  bool valid = true;
  for (uint32_t i = 0; i < inputs->count; i++)
    r.results[i] = inputs->at[i];
  *resolved = (pm_size_inputs){0};
  for (uint32_t i = 0; i < inputs->count; i++) {
    pm_error later;
    bool open = inputs->at[i].text || inputs->at[i].values.count;
    if (open && pm_overridden_p(inputs, &inputs->at[i]))
      continue;
    if (resolve(&r, i, valid ? error : &later))
      *PM_PUSH(arena, *resolved) = r.results[i];
    else
      valid = false;
  }
  return valid;
}

/* Returns the last list that holds and has weights, else the last that holds, else NULL. */
static const pm_size_input *leading_list(const pm_size_inputs *inputs) {
  const pm_size_input *found = NULL;
  PM_EACH(input, *inputs)
    if (input->values.count > 1 && !pm_overridden_p(inputs, input) &&
        (!found || input->weights.count || !found->weights.count))
      found = input;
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
  bool same = a->count == b->count;
  for (uint32_t i = 0; same && i < a->count; i++)
    same = a->at[i] == b->at[i];
  return same;
}

bool pm_check_sizes(pm_arena *arena, const pm_size_inputs *inputs, pm_error *error) {
  const pm_size_input *list = leading_list(inputs);
  PM_EACH(input, *inputs)
    if (list && input->values.count > 1 && !pm_overridden_p(inputs, input) &&
        (input->values.count != list->values.count ||
         (input->weights.count && !same_numbers_p(&input->weights, &list->weights)))) {
      pm_error_set(error, "the lists of %s and %s run in step, but differ in length or in weights",
                   input->symbol, list->symbol);
      return locate(input, error);
    }
  pm_size_inputs unused;
  for (uint32_t which = 0; which < pm_case_count(inputs); which++)
    if (!pm_resolve_sizes(arena, inputs, which, &unused, error))
      return false;
  return true;
}
