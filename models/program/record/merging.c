/* Chooses what a file keeps of a run, so that it stays small: all calls and loops; whatever the
   count has needed; and of the functions that do the work, all that the models can use. */
#include "program/record/record.h"

/* The share of the statements from which a function keeps its details. */
static const double hot_share = 0.002;
/* Likewise its arrays, which only the compiler needs. */
static const double warned_share = 0.01;
/* A site of one caller tells something if it differs by this from that of all. */
static const double tolerance = 0.02;
/* An access or a branch with less of the statements, or a branch with so few misses, is minor. */
static const double minor_share = 1e-4;

static double ratio_of(const pm_recorded_site *site) {
  return site->key.kind == PM_SITE_LOOP
             ? pm_recorded(site, "iterations", 0) / pm_recorded(site, "entries", 0)
             : pm_recorded(site, "taken", 0) / pm_recorded(site, "runs", 0);
}

static bool has_targets_p(const pm_recorded_site *site) {
  PM_EACH(series, site->series)
    if (pm_starts_with(series->name, PM_TARGET))
      return true;
  return false;
}

static bool large_argument_p(const pm_recorded_site *site) {
  const double least_mean = 1024;
  PM_EACH(series, site->series)
    if (pm_starts_with(series->name, PM_ARGUMENT) &&
        pm_in_run(series, 0) >= least_mean * pm_recorded(site, "runs", 0))
      return true;
  return false;
}

static bool tells_p(const pm_recorded_site *site, bool matters) {
  double own = ratio_of(site), all = ratio_of(site->all);
  switch (site->key.kind) {
  case PM_SITE_SIZE:
    return pm_recorded(site, "value", 0) != pm_recorded(site->all, "value", 0);
  case PM_SITE_ARRAY:
    return pm_recorded(site, "block", 0) != pm_recorded(site->all, "block", 0);
  case PM_SITE_LOOP:
    return matters && fabs(own - all) > tolerance * all;
  case PM_SITE_CALL:
    return !has_targets_p(site->all) &&
           pm_recorded(site, "runs", 0) != pm_recorded(site->all, "runs", 0) &&
           (matters || large_argument_p(site));
  case PM_SITE_BRANCH:
    return matters &&
           (isnan(own) ? pm_recorded(site, "runs", 0) != pm_recorded(site->all, "runs", 0)
                       : fabs(own - all) > tolerance * fmin(all, 1 - all));
  default:
    return false;
  }
}

static const pm_recorded_site *calls_of(const pm_recorded_function *function, pm_caller caller) {
  return pm_find_site(function, &(pm_site_key){.kind = PM_SITE_CALLS}, caller);
}

/* A site keeps all its callers or none, so that their counts add up. */
void pm_prune_callers(pm_recording *run) {
  PM_EACH(each, run->functions) {
    pm_recorded_function *function = *each;
    bool matters = function->reach >= hot_share * run->runs.at->work &&
                   !(pm_recorded(calls_of(function, (pm_caller){0}), "recursive", 0) > 0);
    pm_arena scratch = {0};
    pm_map split = {0};
    PM_EACH(site, function->sites)
      if ((*site)->all && tells_p(*site, matters))
        pm_map_add(&scratch, &split, (uintptr_t)(*site)->all);
    function->has_callers = split.count > 0;
    PM_EACH(site, function->sites)
      if ((*site)->all && (*site)->key.kind != PM_SITE_CALLS &&
          !pm_map_get(&split, (uintptr_t)(*site)->all))
        pm_forget_site(*site);
    pm_arena_release(&scratch);
  }
}

typedef struct merger {
  pm_arena *arena;
  uint32_t column;
  double work;
  bool vetted, hot;
  const pm_recorded_function *from;
  pm_recorded_function *into;
} merger;

static bool worth_p(const merger *m, const pm_recorded_site *site) {
  double taken = pm_recorded(site, "taken", 0), runs = pm_recorded(site, "runs", 0);
  if (site->needed || site->overrides > 0 || pm_find_site(m->into, &site->key, site->caller))
    return true;
  switch (site->key.kind) {
  case PM_SITE_CALLS:
    return !site->all || (m->hot && pm_recorded(site, "all", 0) < pm_recorded(site->all, "all", 0));
  case PM_SITE_LOOP:
    return !site->all || site->all->overrides > 0;
  case PM_SITE_BRANCH:
    return (!m->vetted && m->from->reach >= hot_share * m->work) ||
           (m->hot && !site->all && runs >= minor_share * m->work &&
            (pm_recorded(site, "missed", 0) >= 0 || taken == 0 || taken == runs));
  case PM_SITE_CALL:
    return !site->all && (!m->vetted || has_targets_p(site));
  case PM_SITE_SIZE:
    return m->hot && (site->tied || !m->vetted) && !site->all &&
           pm_recorded(site, "value", 0) != PM_VARIES;
  case PM_SITE_ARRAY:
    return m->from->work >= warned_share * m->work && !site->all &&
           pm_recorded(site, "block", 0) > 0;
  default:
    return m->hot && runs >= minor_share * m->work;
  }
}

static bool counts_p(const pm_recorded_site *site) {
  return site->key.kind != PM_SITE_SIZE && site->key.kind != PM_SITE_ARRAY &&
         site->key.kind != PM_SITE_CALLS;
}

static bool detail_p(const char *name) {
  return pm_equal(name, "most") || pm_equal(name, "changes") || pm_equal(name, "fallback") ||
         pm_equal(name, "missed");
}

static void add_site(const merger *m, const pm_recorded_site *site) {
  pm_recorded_site *kept = pm_site_for(m->arena, m->into, &site->key, site->caller);
  double taken = pm_recorded(site, "taken", 0);
  kept->overrides = fmax(kept->overrides, site->overrides);
  if (!pm_for_all_callers(site)->leaves && (taken == 0 || taken == pm_recorded(site, "runs", 0))) {
    *pm_number_for(m->arena, kept, PM_ONLY_WAY, m->column) = taken > 0;
    return;
  }
  PM_EACH(series, site->series)
    if (!isnan(pm_in_run(series, 0)) && (m->hot || !detail_p(series->name)))
      *pm_number_for(m->arena, kept, series->name, m->column) = pm_in_run(series, 0);
}

/* The count for all callers must not be taken for that of the remaining ones. */
static void add_function(const merger *m) {
  pm_map split = {0};
  PM_EACH(site, m->from->sites)
    if ((*site)->all && (*site)->series.count && counts_p(*site) && worth_p(m, *site))
      pm_map_add(m->arena, &split, (uintptr_t)(*site)->all);
  PM_EACH(each, m->from->sites) {
    const pm_recorded_site *site = *each;
    if (!site->series.count || !(worth_p(m, site) || pm_map_get(&split, (uintptr_t)site->all)))
      continue;
    /* Without the count for all callers, those of other runs would have nothing to stand in. */
    if (site->all && counts_p(site))
      add_site(m, site->all);
    if (site->all && calls_of(m->from, site->caller))
      add_site(m, calls_of(m->from, site->caller));
    add_site(m, site);
  }
}

pm_strings pm_add_run(pm_arena *arena, pm_recording *recording, const pm_recording *run,
                      bool vetted) {
  merger m = {arena, recording->runs.count, run->runs.at->work, .vetted = vetted};
  pm_recorded_run *added = PM_PUSH(arena, recording->runs);
  pm_strings changed = {0};
  *added = *run->runs.at;
  PM_EACH(name, run->parameters)
    pm_add_name(arena, &recording->parameters, *name);
  for (uint32_t i = 0; i < PM_MAX_PARAMETERS; i++) {
    int position =
        i < recording->parameters.count
            ? pm_find_name(run->parameters.at, run->parameters.count, recording->parameters.at[i])
            : -1;
    added->at[i] = position < 0 ? NAN : run->runs.at->at[position];
  }
  PM_EACH(function, run->functions) {
    if (!(*function)->sites.count)
      continue;
    uint32_t known = recording->functions.count;
    m.from = *function;
    m.into = pm_recorded_function_for(arena, recording, m.from);
    m.into->line = m.from->line;
    m.hot = m.from->work >= hot_share * m.work;
    if (recording->functions.count > known && m.into->namesake && !m.from->namesake &&
        pm_recorded_namesakes(run, m.from->name, m.from->file) == m.from)
      pm_add_name(arena, &changed, m.from->name);
    add_function(&m);
  }
  return changed;
}
