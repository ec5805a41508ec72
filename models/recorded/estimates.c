#include "recorded/estimates.h"

/* The least standard deviation of trips that are not all equal is far more. */
static const double no_deviation = 1e-3;

static double trips_in(const pm_recorded_site *site, uint32_t run) {
  return pm_recorded(site, "iterations", run) / pm_recorded(site, "entries", run);
}

bool pm_clearly_surer_p(const pm_fit *fit, const pm_fit *other) {
  return !isnan(fit->value) && pm_doubt_of(fit) < pm_doubt_of(other) / 2;
}

/* Returns the fit of COUNTS, by run, for each call of the function of HOME, in which SITE is. */
static pm_fit fit_per_call(const pm_problem *problem, const pm_recorded_site *site,
                           const pm_bound_scope *home, double *counts) {
  const pm_recorded_site *calls =
      pm_find_site(home->function, &(pm_site_key){.kind = PM_SITE_CALLS}, site->caller);
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    counts[run] /= pm_recorded(pm_site_ran_p(site, run) ? calls : home->calls, "all", run);
  pm_fit fit = pm_fit_of(problem, counts, PM_MEAN);
  fit.unit = " in all, for each call";
  return fit;
}

static void consider(pm_trips_fit *trips, pm_fit fit, pm_basis basis,
                     const pm_recorded_site *around) {
  if (pm_clearly_surer_p(&fit, &trips->best))
    *trips = (pm_trips_fit){trips->per_entry, fit, basis, around, trips->varies};
}

pm_trips_fit pm_fit_trips(const pm_problem *problem, const pm_bound_sites *bound, uint32_t cycle,
                          const int *parents) {
  const pm_recorded_site *site = bound->of_cycles[cycle];
  uint32_t runs = problem->recording->runs.count;
  double own[PM_MAX_RUNS], other[PM_MAX_RUNS];
  bool varies = false, whole = true;
  for (uint32_t run = 0; run < runs; run++) {
    own[run] = trips_in(site, run);
    varies |= problem->usable[run] && pm_recorded(site, "deviation", run) > no_deviation;
    whole &= !isfinite(own[run]) || own[run] == floor(own[run]);
  }
  pm_fit fit = pm_fit_of(problem, own, whole && !varies ? PM_WHOLE_NUMBER : PM_MEAN);
  pm_trips_fit trips = {fit, fit, PM_PER_ENTRY, NULL, varies || !whole};
  if (!parents || pm_doubt_of(&fit) == 0 || problem->lone)
    return trips;
  uint32_t scope = bound->keys->skeleton->cycles.at[cycle].scope;
  for (uint32_t run = 0; run < runs; run++)
    other[run] = pm_recorded(site, "iterations", run);
  if (problem->recording->runs.at[problem->nearest].threads == 1 &&
      (scope || !bound->keys->is_part))
    consider(&trips, fit_per_call(problem, site, &bound->scopes[scope], other), PM_PER_CALL, NULL);
  for (int around = parents[cycle]; around >= 0; around = parents[around]) {
    for (uint32_t run = 0; run < runs; run++)
      other[run] = own[run] / trips_in(bound->of_cycles[around], run);
    pm_fit ratio = pm_fit_of(problem, other, PM_MEAN);
    ratio.unit = " times the trips of a loop around it";
    /* Only a fixed ratio tells of a common cause. */
    if (ratio.term && ratio.constant == 0 && ratio.factor == ratio.value)
      consider(&trips, ratio, PM_AS_AROUND, bound->of_cycles[around]);
  }
  return trips;
}

pm_fit pm_fit_series(const pm_problem *problem, const pm_recorded_site *site, const char *name) {
  double values[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    values[run] = pm_recorded(site, name, run);
  return pm_fit_of(problem, values, PM_MEAN);
}

pm_fit pm_fit_ratio(const pm_problem *problem, const pm_recorded_site *site, const char *name,
                    const char *per) {
  double values[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    values[run] = pm_recorded(site, name, run) / pm_recorded(site, per, run);
  return pm_fit_of(problem, values, PM_MEAN);
}

/* Returns the parameter that VALUES equal in all runs, or -1.  That of NAME goes first. */
static int equal_parameter(const pm_problem *problem, const double *values, const char *name) {
  const pm_recording *recording = problem->recording;
  int found = -1;
  for (uint32_t i = 0; i < recording->parameters.count; i++) {
    bool equal = values[problem->nearest] > 1;
    for (uint32_t run = 0; run < recording->runs.count; run++)
      equal &= !problem->usable[run] || isnan(values[run]) ||
               values[run] == recording->runs.at[run].at[i];
    if (equal && (found < 0 || pm_equal(name, recording->parameters.at[i])))
      found = (int)i;
  }
  return found;
}

pm_fit pm_fit_size(const pm_problem *problem, const pm_recorded_site *site) {
  double values[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++) {
    values[run] = pm_recorded(site, "value", run);
    if (problem->usable[run] && values[run] == PM_VARIES &&
        (!problem->recorded || run == problem->nearest))
      return (pm_fit){NAN, NAN, NAN, .open = false};
  }
  pm_fit fit = pm_fit_of(problem, values, PM_WHOLE_NUMBER);
  int parameter = equal_parameter(problem, values, site->key.name);
  if (parameter < 0)
    return fit;
  double value = problem->at[parameter];
  bool sure = value == values[problem->nearest] || fit.value == value ||
              pm_equal(site->key.name, problem->recording->parameters.at[parameter]);
  /* In a lone run it may be equal by chance. */
  return (pm_fit){value, sure ? value : fmin(value, fit.value),
                  sure ? value : fmax(value, fit.value), .open = false};
}

pm_fit pm_fit_total(const pm_problem *problem, const pm_recorded_site *site, const char *name) {
  double values[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    values[run] = pm_recorded(site, name, run) / problem->recording->runs.at[run].ranks;
  return pm_fit_of(problem, values, PM_MEAN);
}

static int nearest_positive(const pm_problem *problem, const double *values) {
  for (const uint32_t *run = problem->order; run < problem->order + problem->usable_count; run++)
    if (values[*run] > 0)
      return (int)*run;
  return -1;
}

int pm_nearest_run(const pm_problem *problem, const pm_recorded_site *site, const char *name) {
  double values[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    values[run] = pm_recorded(site, name, run);
  return nearest_positive(problem, values);
}

double pm_way_count(pm_arena *arena, const pm_recorded_site *site, const pm_basic_block *block,
                    uint32_t position, uint32_t run) {
  if (!pm_two_way_p(block))
    return fmax(0, pm_recorded(site, pm_case_name(arena, block, position), run));
  double only = pm_recorded(site, PM_ONLY_WAY, run);
  if (!isnan(only))
    return (only > 0) == position;
  double runs = fmax(0, pm_recorded(site, "runs", run));
  double taken = fmin(runs, fmax(0, pm_recorded(site, "taken", run)));
  return position ? taken : runs - taken;
}

pm_fit pm_fit_shares(pm_arena *arena, const pm_problem *problem, const pm_recorded_site *site,
                     const pm_basic_block *block, bool as_recorded, double *shares) {
  double all = 0, values[PM_MAX_RUNS], runs[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    runs[run] = isnan(pm_recorded(site, PM_ONLY_WAY, run)) ? pm_recorded(site, "runs", run) : 1;
  int nearest = nearest_positive(problem, runs);
  uint32_t rare = 0;
  for (uint32_t way = 0; nearest >= 0 && way < block->ways.count; way++)
    all += shares[way] = pm_way_count(arena, site, block, way, (uint32_t)nearest);
  if (!(all > 0))
    return (pm_fit){NAN, NAN, NAN, .open = false};
  for (uint32_t way = 0; way < block->ways.count; way++) {
    shares[way] /= all;
    rare = (pm_two_way_p(block) ? shares[way] < shares[rare] : shares[way] > shares[rare]) ? way
                                                                                           : rare;
  }
  /* A way that the nearest run has never taken is one of small problems. */
  if (as_recorded || shares[rare] == 0 || shares[rare] == 1)
    return (pm_fit){shares[rare], shares[rare], shares[rare], .open = false};
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    values[run] = pm_way_count(arena, site, block, rare, run) / runs[run];
  pm_fit fit = pm_fit_of(problem, values, PM_SHARE);
  fit.open = false;
  if (pm_two_way_p(block) && !isnan(fit.value)) {
    shares[rare] = fit.value;
    shares[!rare] = 1 - fit.value;
  }
  return fit;
}

pm_fit pm_fit_way(pm_arena *arena, const pm_problem *problem, const pm_recorded_site *site,
                  const pm_bound_scope *home, const pm_basic_block *block, uint32_t position) {
  double counts[PM_MAX_RUNS];
  for (uint32_t run = 0; run < problem->recording->runs.count; run++)
    counts[run] =
        pm_recorded(site, "runs", run) > 0 ? pm_way_count(arena, site, block, position, run) : NAN;
  return fit_per_call(problem, site, home, counts);
}
