#include "workload/given/runs.h"

#include <string.h>

static bool plain_p(const pm_size_input *size) {
  return !size->line && !strchr(size->symbol, '@');
}

/* Whether RUN has had the value of SIZE under its name. */
static bool as_recorded_p(const pm_recording *recording, uint32_t run, const pm_size_input *size) {
  const char *dot = strrchr(size->symbol, '.'), *name = dot ? dot + 1 : size->symbol;
  PM_EACH(function, recording->functions)
    PM_EACH(site, (*function)->sites)
      if ((*site)->key.kind == PM_SITE_SIZE && pm_equal((*site)->key.name, name) &&
          pm_recorded(*site, "value", run) == size->value)
        return true;
  return false;
}

const pm_problem *pm_problem_for(pm_arena *arena, const pm_recording *recording,
                                 const pm_size_inputs *sizes, const bool *used, uint32_t ranks) {
  const pm_strings *names = &recording->parameters;
  double given[PM_MAX_PARAMETERS];
  for (uint32_t i = 0; i < names->count; i++) {
    given[i] = NAN;
    PM_EACH(size, *sizes)
      given[i] = !size->function && pm_equal(size->symbol, names->at[i]) ? size->value : given[i];
  }
  const pm_problem *problem = pm_problem_of(arena, recording, given, ranks, NULL, 0);
  PM_EACH(size, *sizes)
    if (problem && plain_p(size) && (!used || used[size - sizes->at]) &&
        !pm_gives_parameter_p(problem, size) && !as_recorded_p(recording, problem->nearest, size))
      return pm_problem_of(arena, recording, given, ranks, size->symbol, size->value);
  return problem;
}

const char *pm_unvaried_text(pm_arena *arena, const pm_problem *problem) {
  return pm_format(arena, "%s: each size is left as it was recorded, since %s",
                   problem->recording->path, pm_fit_text(arena, problem, &(pm_fit){.open = true}));
}

pm_size_inputs pm_with_parameters(pm_arena *arena, const pm_size_inputs *sizes,
                                  const pm_problem *problem) {
  pm_size_inputs all = {0};
  PM_APPEND(arena, all, *sizes);
  for (uint32_t i = 0; problem && i < problem->recording->parameters.count; i++) {
    const char *name = problem->recording->parameters.at[i];
    bool given = false;
    PM_EACH(size, *sizes)
      given |= !size->function && pm_equal(size->symbol, name);
    if (!given)
      *PM_PUSH(arena, all) = (pm_size_input){name, .value = problem->at[i]};
  }
  return all;
}

pm_size_inputs pm_without_parameters(pm_arena *arena, const pm_size_inputs *sizes,
                                     const pm_recording *recording) {
  pm_size_inputs all = {0}, resolved = {0};
  PM_APPEND(arena, all, *sizes);
  if (pm_case_count(sizes) > 1 || !pm_resolve_sizes(arena, sizes, 0, &resolved, &(pm_error){{0}}))
    resolved.count = 0;
  PM_EACH(size, all) {
    for (uint32_t i = 0; size->text && i < resolved.count; i++)
      if (resolved.at[i].symbol == size->symbol && !resolved.at[i].text) {
        size->value = resolved.at[i].value;
        size->text = NULL;
      }
    if (!size->function && plain_p(size) &&
        pm_find_name(recording->parameters.at, recording->parameters.count, size->symbol) >= 0)
      size->function = PM_NO_FUNCTION;
  }
  return all;
}
