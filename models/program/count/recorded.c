/* Takes from recorded runs what the interpreter cannot tell: a size, the ways of a branch, the
   trips of a loop, the targets of a call.  Whatever follows from those is derived as ever.

   A site is asked only where the interpreter does not know, or has assumed.  One that `overrides`
   is used in any case: a run has shown the interpreter to be wrong there (record/vetting.c). */
#include "program/count/counter.h"

#include "workload/given/input.h"

#include <string.h>

enum { DOUBTFUL = PM_IS_ASSUMED | PM_IS_ESTIMATE | PM_IS_USUAL | PM_IS_RAW };
/* Larger values are hashes, or "no limit". */
static const double largest_size = 1e15;
static const double altered_factor = 1.5; /* by which a count of changed source may be off */
static const double gross_error = 0.5;
static const double most_unseen = 0.01; /* of the calls through a pointer */

/* What has been worked out for a site. */
typedef struct pm_answer {
  pm_fit fit;
  pm_fit best; /* of a loop, as in a pm_trips_fit */
  uint32_t doubts;
  bool varies;
  double *shares;
} pm_answer;

const pm_bound_sites *pm_sites_of_call(pm_counter *c, const pm_unit_function *function,
                                       const pm_call *call) {
  if (!c->problem)
    return NULL;
  pm_callee_state *state = &c->functions[function->linked.number];
  if (!state->sites) {
    pm_site_keys *keys = PM_NEW(c->arena, pm_site_keys, 1);
    pm_bound_sites *sites = PM_NEW(c->arena, pm_bound_sites, 1);
    *keys = pm_site_keys_of(c->arena, &function->linked.skeleton,
                            function->linked.stored->record.symbol);
    *sites = pm_bind_sites(c->arena, c->problem->recording, keys, (pm_caller){0});
    state->sites = sites;
  }
  if (!state->entered && !c->weightless && c->path->weight > 0) {
    state->entered = true;
    for (uint32_t scope = 0; scope < function->linked.skeleton.scopes.count; scope++)
      pm_map_add(c->work, &c->entered, (uintptr_t)state->sites->scopes[scope].function);
  }
  const pm_recorded_function *own = state->sites->scopes->function;
  if (!own || !own->has_callers || !call->statement || state->sites->keys->is_part)
    return state->sites;
  pm_caller caller =
      pm_caller_at(c->activation->sites->keys,
                   (uint32_t)(call->statement - pm_present_skeleton(c)->statements.at));
  if (!pm_find_site(own, &(pm_site_key){.kind = PM_SITE_CALLS}, caller))
    return state->sites;
  uint64_t key = pm_hash_mix((uintptr_t)function + (uint32_t)caller.line * (uint64_t)UINT32_MAX,
                             pm_hash_string(caller.function));
  pm_bound_sites **known = PM_FIND(c->bindings, key);
  if (known)
    return *known;
  pm_bound_sites *sites = *PM_INSERT(c->work, c->bindings, key) =
      PM_NEW(c->arena, pm_bound_sites, 1);
  *sites = pm_bind_sites(c->arena, c->problem->recording, state->sites->keys, caller);
  return sites;
}

static bool altered_p(const pm_counter *c, uint32_t scope) {
  return c->activation->sites->scopes[scope].likeness == PM_ALTERED;
}

/* Returns by how much the interpreter has been off at SITE, which may be NULL. */
static double error_at(const pm_counter *c, const pm_recorded_site *site, uint32_t scope) {
  return !site || altered_p(c, scope) ? 0
                                      : fmax(site->overrides, site->all ? site->all->overrides : 0);
}

/* Whether FIT is better than a derived count that has been off by ERROR.  That stays right as the
   problem grows, or gets better as its edges weigh less. */
static bool better_p(const pm_counter *c, const pm_fit *fit, double error) {
  return error > 0 && !isnan(fit->value) &&
         (c->problem->recorded || error >= gross_error ||
          (error > PM_SMALL_ERROR && pm_doubt_of(fit) < error));
}

/* Returns the set of the gap that FIT leaves, or 0 if it is sure. */
static uint32_t gap_of(pm_counter *c, pm_fit fit, const char *name, uint32_t scope, uint32_t line,
                       double value) {
  const char *reason = altered_p(c, scope) ? "it was recorded from other source; record it again"
                       : fit.open || pm_doubt_of(&fit) > 0 ? pm_fit_text(c->arena, c->problem, &fit)
                                                           : NULL;
  c->trace.fitted |= fit.term || fit.open;
  if (!reason)
    return 0;
  uint32_t set =
      pm_gap_at(c, fit.open ? PM_GAP_TRIPS : PM_GAP_FITTED, name, scope, line, value, reason);
  pm_gap *gap = &c->gaps.at[*c->tables.sets.at[set].at].gap;
  double slack = altered_p(c, scope) ? altered_factor : 1, size = fabs(fit.value);
  gap->less =
      fmax(gap->less, 1 - (size > 0 ? 1 - fmin(1, (fit.value - fit.low) / size) : 1) / slack);
  gap->more = fmax(gap->more, (1 + (size > 0 ? (fit.high - fit.value) / size : 0)) * slack - 1);
  return set;
}

static pm_answer *new_answer(pm_counter *c, const void *key, pm_fit fit) {
  pm_answer *answer = PM_INSERT(c->work, c->recorded, (uintptr_t)key);
  answer->fit = fit;
  return answer;
}

/* ---- Values ---- */

static pm_value recorded_array(pm_counter *c, pm_value value, pm_recorded_site *site) {
  double block = pm_recorded(site, "block", c->problem->nearest);
  if (value.object || !(block >= 1 && block < UINT32_MAX) ||
      (pm_known_p(&value) && !(value.traits & DOUBTFUL)))
    return value;
  site->needed = true;
  uint32_t object = pm_map_get(&c->arrays, (uint64_t)block);
  if (!object)
    pm_map_set(c->work, &c->arrays, (uint64_t)block,
               object =
                   pm_new_object(c, (pm_object){PM_OBJECT_STATIC, site->key.name, .bytes = NAN}));
  return pm_pointer(object,
                    pm_nearest_whole(fmax(0, pm_recorded(site, "offset", c->problem->nearest))));
}

static pm_value recorded_size(pm_counter *c, pm_value value, pm_recorded_site *site,
                              const pm_statement *statement) {
  pm_answer *answer = PM_FIND(c->recorded, (uintptr_t)site);
  if (!answer) {
    answer = new_answer(c, site, pm_fit_size(c->problem, site));
    answer->doubts = UINT32_MAX;
  }
  if (!(fabs(answer->fit.value) < largest_size) || value.object || value.traits & PM_IS_SHARED)
    return value;
  pm_value recorded = pm_int(pm_wrapped(pm_nearest_whole(answer->fit.value), statement->type));
  bool doubtful = !pm_known_p(&value) || value.traits & DOUBTFUL ||
                  (value.traits & PM_IS_FRESH && !(value.traits & PM_IS_GIVEN));
  if (c->vets && !doubtful && value.whole != recorded.whole)
    site->overrides = 1;
  if (!doubtful && error_at(c, site, statement->scope) == 0)
    return value;
  site->needed = true;
  pm_value given = pm_given_for(c, statement->name, statement->type);
  if (pm_known_p(&given))
    return given;
  if (answer->doubts == UINT32_MAX) {
    pm_fit fit = answer->fit;
    /* One input does not follow another, unless a parameter stands for both. */
    if (!fit.term && fit.open && !(value.traits & (PM_IS_DATA | PM_IS_ESTIMATE)) && doubtful)
      fit = (pm_fit){fit.value, fit.value, fit.value, .open = false};
    c->trace.fitted |= fit.value != pm_recorded(site, "value", c->problem->nearest);
    const pm_basic_block *block = &pm_present_skeleton(c)->blocks.at[c->path->block];
    answer->doubts = gap_of(c, fit, statement->name, statement->scope,
                            statement->line ? statement->line : block->line, fit.value);
  }
  if (c->vets && !answer->doubts) { /* to see what it decides */
    answer->doubts =
        pm_gap_at(c, PM_GAP_FITTED, statement->name, statement->scope, c->watched.count, NAN, NULL);
    *PM_PUSH(c->work, c->watched) = (pm_watched){site, *c->tables.sets.at[answer->doubts].at};
  }
  recorded.doubts = answer->doubts;
  return recorded;
}

pm_value pm_recorded_value(pm_counter *c, uint32_t at, pm_value value) {
  pm_recorded_site *site = c->activation->sites->of_values[at];
  const pm_statement *statement = &pm_present_skeleton(c)->statements.at[at];
  c->statement = at;
  pm_value found = site->key.kind == PM_SITE_ARRAY ? recorded_array(c, value, site)
                                                   : recorded_size(c, value, site, statement);
  pm_value address = c->activation->values[statement->a];
  address.whole = (int64_t)((uint64_t)address.whole + (uint64_t)statement->value);
  /* Whoever loads it next derives from it. */
  if (statement->op == PM_OP_LOAD && address.kind == PM_WHOLE && address.object &&
      !pm_varies(&address) && address.whole >= 0 && address.whole < PM_PATCHES &&
      (!pm_same_value_p(&found, &value) || found.traits != value.traits))
    pm_put(c, address.object, address.whole, (pm_slot){.value = found, .type = statement->type});
  return found;
}

/* ---- Branches ---- */

static const pm_answer *shares_of(pm_counter *c, uint32_t block, bool leaves) {
  pm_recorded_site *const *site = &c->activation->sites->of_blocks[block];
  const pm_basic_block *own = &pm_present_skeleton(c)->blocks.at[block];
  const pm_answer *known = PM_FIND(c->recorded, (uintptr_t)site);
  if (known)
    return known;
  double *shares = PM_NEW(c->work, double, own->ways.count);
  pm_fit fit = pm_fit_shares(c->work, c->problem, *site, own, leaves, shares);
  const pm_adjustment *adjusted = PM_FIND(c->adjustments, (uintptr_t)*site);
  if (adjusted && pm_two_way_p(own)) {
    shares[adjusted->way] = adjusted->share;
    shares[!adjusted->way] = 1 - adjusted->share;
    fit = adjusted->fit;
  }
  uint32_t gap = isnan(fit.value) ? 0 : gap_of(c, fit, PM_BRANCH, own->scope, own->line, NAN);
  pm_answer *answer = new_answer(c, site, fit);
  answer->shares = isnan(fit.value) ? NULL : shares;
  answer->doubts = gap;
  return answer;
}

static const pm_answer *trips_of(pm_counter *c, uint32_t loop) {
  const pm_bound_sites *sites = c->activation->sites;
  const pm_answer *known = PM_FIND(c->recorded, (uintptr_t)&sites->of_cycles[loop]);
  if (known)
    return known;
  pm_trips_fit trips =
      pm_trips_of_loop(c->work, c->problem, &c->activation->function->linked, sites, loop);
  const pm_cycle *cycle = &pm_present_skeleton(c)->cycles.at[loop];
  uint32_t gap = isnan(trips.per_entry.value) ? 0
                                              : gap_of(c, trips.best, PM_TRIPS, cycle->scope,
                                                       cycle->line, trips.per_entry.value);
  pm_answer *answer = new_answer(c, &sites->of_cycles[loop], trips.per_entry);
  answer->doubts = gap;
  answer->best = trips.best;
  answer->varies = trips.varies;
  return answer;
}

static uint32_t gap_of_error(pm_counter *c, const char *name, uint32_t scope, uint32_t line,
                             double error) {
  uint32_t set =
      pm_gap_at(c, PM_GAP_TYPICAL, name, scope, line, NAN,
                "it is derived from the code, and was only roughly right in the recorded runs");
  pm_gap *gap = &c->gaps.at[*c->tables.sets.at[set].at].gap;
  gap->less = gap->more = fmax(gap->more, error);
  return set;
}

bool pm_overridden_p(pm_counter *c, uint32_t block, bool leaves, const pm_value *test,
                     uint32_t *doubts) {
  const pm_bound_sites *sites = c->activation->sites;
  const pm_basic_block *own = &pm_present_skeleton(c)->blocks.at[block];
  pm_course *course = c->activation->course;
  if (!sites || test->traits & PM_IS_SHARED ||
      !(leaves ? course->recorded : sites->of_blocks[block] != NULL))
    return false;
  if (!leaves && test->traits & DOUBTFUL)
    return true;
  const pm_cycle *cycle = leaves ? &pm_present_skeleton(c)->cycles.at[course->loop] : NULL;
  double error = cycle ? error_at(c, sites->of_cycles[course->loop], cycle->scope)
                       : error_at(c, sites->of_blocks[block], own->scope);
  if (error > 0 &&
      better_p(c, cycle ? &trips_of(c, course->loop)->best : &shares_of(c, block, false)->fit,
               error))
    return true;
  if (error > PM_SMALL_ERROR && cycle)
    course->doubts = pm_unite(&c->tables, course->doubts,
                              gap_of_error(c, PM_TRIPS, cycle->scope, cycle->line, error));
  else if (error > PM_SMALL_ERROR)
    *doubts = gap_of_error(c, PM_BRANCH, own->scope, own->line, error);
  return false;
}

const double *pm_recorded_shares(pm_counter *c, uint32_t block, bool leaves, uint32_t *doubts) {
  pm_recorded_site *site = c->activation->sites ? c->activation->sites->of_blocks[block] : NULL;
  if (!site || (leaves && !c->activation->course->recorded))
    return NULL;
  const pm_answer *answer = shares_of(c, block, leaves);
  site->needed |= !leaves || pm_present_skeleton(c)->blocks.at[block].ways.count > 2;
  *doubts = answer->doubts;
  return answer->shares;
}

/* ---- Loops ---- */

pm_trips_fit pm_trips_of_loop(pm_arena *arena, const pm_problem *problem, const pm_linked *function,
                              const pm_bound_sites *sites, uint32_t loop) {
  int *parents = pm_reserve(arena, loop + 1, sizeof *parents);
  for (int at = (int)loop; at >= 0; at = parents[at])
    parents[at] = function->cycles[at].parent;
  return pm_fit_trips(problem, sites, loop, parents);
}

void pm_take_recorded_trips(pm_counter *c, pm_course *course) {
  const pm_bound_sites *sites = c->activation->sites;
  if (!sites || !sites->of_cycles[course->loop] || !isnan(course->given))
    return;
  bool fitted = c->trace.fitted;
  course->given = trips_of(c, course->loop)->fit.value;
  course->recorded = !isnan(course->given);
  c->trace.fitted = fitted;
}

bool pm_note_recorded_trips(pm_counter *c, pm_course *course) {
  const pm_answer *answer = trips_of(c, course->loop);
  c->activation->sites->of_cycles[course->loop]->needed = true;
  c->trace.fitted |= !c->problem->recorded;
  course->doubts = pm_unite(&c->tables, course->doubts, answer->doubts);
  return answer->varies;
}

pm_exits pm_recorded_exits(pm_counter *c, uint32_t loop) {
  const pm_bound_sites *sites = c->activation->sites;
  const pm_exits *known = PM_FIND(c->exits, (uintptr_t)&sites->of_cycles[loop]);
  if (known)
    return *known;
  const pm_skeleton *skeleton = pm_present_skeleton(c);
  const pm_cycle *cycle = &skeleton->cycles.at[loop];
  int run = pm_nearest_run(c->problem, sites->of_cycles[loop], "entries");
  pm_exits exits = {0};
  uint32_t ways = 0;
  double all = 0;
  for (uint32_t at = cycle->first; at < cycle->end; at++)
    PM_EACH(way, skeleton->blocks.at[at].ways)
      ways += !pm_in_cycle_p(cycle, way->to);
  for (uint32_t at = cycle->first; run >= 0 && ways > 1 && at < cycle->end; at++) {
    const pm_basic_block *block = &skeleton->blocks.at[at];
    for (uint32_t way = 0; sites->of_blocks[at] && way < block->ways.count; way++) {
      if (pm_in_cycle_p(cycle, block->ways.at[way].to))
        continue;
      double count = pm_way_count(c->work, sites->of_blocks[at], block, way, (uint32_t)run);
      sites->of_blocks[at]->needed = true;
      all += count;
      if (count > 0)
        *PM_PUSH(c->work, exits) = (pm_exit){at, {block->ways.at[way].to, .weight = count}};
    }
  }
  PM_EACH(exit, exits) {
    exit->path.weight /= all;
    exit->path.by_data = exits.count > 1;
  }
  return *PM_INSERT(c->work, c->exits, (uintptr_t)&sites->of_cycles[loop]) = exits;
}

/* ---- Calls ---- */

uint32_t pm_gap_of_recorded_calls(pm_counter *c, const pm_bound_sites *callee) {
  const pm_recorded_site *site = callee->scopes->calls;
  const pm_answer *known = PM_FIND(c->recorded, (uintptr_t)site);
  if (known)
    return known->doubts;
  const pm_statement *call = &pm_present_skeleton(c)->statements.at[c->statement];
  pm_fit fit = pm_fit_total(c->problem, site, "all");
  uint32_t gap = isnan(fit.value) ? 0 : gap_of(c, fit, "call@", call->scope, call->line, NAN);
  return new_answer(c, site, fit)->doubts = gap;
}

void pm_take_recorded_arguments(pm_counter *c, pm_value *arguments, uint32_t count) {
  pm_recorded_site *site =
      c->activation->sites ? c->activation->sites->of_effects[c->statement] : NULL;
  const pm_statement *call = &pm_present_skeleton(c)->statements.at[c->statement];
  for (uint32_t i = 0; site && i < count; i++) {
    if (arguments[i].object || (pm_known_p(&arguments[i]) && !(arguments[i].traits & DOUBTFUL)))
      continue;
    const void *key = (const char *)site + 1 + i % PM_MAX_ARGUMENTS;
    const pm_answer *known = PM_FIND(c->recorded, (uintptr_t)key);
    if (!known) {
      pm_fit fit =
          pm_fit_ratio(c->problem, site, pm_format(c->work, PM_ARGUMENT "%u", i + 1), "runs");
      uint32_t gap =
          isnan(fit.value) ? 0 : gap_of(c, fit, "call@", call->scope, call->line, fit.value);
      pm_answer *answer = new_answer(c, key, fit);
      answer->doubts = gap;
      known = answer;
    }
    if (!(known->fit.value < largest_size))
      continue;
    site->needed = true;
    arguments[i] = pm_int(pm_nearest_whole(known->fit.value));
    arguments[i].doubts = known->doubts;
    arguments[i].traits = PM_IS_ESTIMATE;
  }
}

/* Returns the definition of the function that has the SYMBOL, but for a suffix; or -1. */
static int64_t target_named(pm_counter *c, const char *symbol, pm_indices candidates) {
  const pm_definition *definitions = c->linkage->definitions.at;
  size_t length = strlen(symbol);
  for (uint32_t i = 0; i < candidates.count + c->linkage->definitions.count; i++) {
    uint32_t at = i < candidates.count ? candidates.at[i] : i - candidates.count;
    const char *own =
        definitions[at].function ? definitions[at].function->linked.stored->record.symbol : "";
    if (strncmp(own, symbol, length) == 0 &&
        (!own[length] || pm_starts_with(own + length, ".lto_priv")))
      return at;
  }
  return -1;
}

bool pm_overridden_call_p(const pm_counter *c) {
  const pm_bound_sites *sites = c->activation->sites;
  return sites && error_at(c, sites->of_effects[c->statement],
                           pm_present_skeleton(c)->statements.at[c->statement].scope) > 0;
}

pm_targets pm_recorded_targets(pm_counter *c, pm_indices candidates) {
  const pm_bound_sites *sites = c->activation->sites;
  pm_recorded_site *site = sites ? sites->of_effects[c->statement] : NULL;
  const pm_targets *known = site ? PM_FIND(c->targets, (uintptr_t)site) : NULL;
  int run = site && !known ? pm_nearest_run(c->problem, site, "runs") : -1;
  if (run < 0)
    return known ? *known : (pm_targets){0};
  pm_targets targets = {0};
  double all = 0;
  site->needed = true;
  PM_EACH(series, (pm_site_ran_p(site, (uint32_t)run) ? site : site->all)->series) {
    double calls = pm_starts_with(series->name, PM_TARGET) ? pm_in_run(series, (uint32_t)run) : 0;
    int64_t found = calls > 0 ? target_named(c, series->name + strlen(PM_TARGET), candidates) : -1;
    if (found >= 0)
      *PM_PUSH(c->work, targets) = (pm_target){(uint32_t)found, calls};
    all += found >= 0 ? calls : 0;
  }
  PM_EACH(target, targets)
    target->share /= all;
  /* The shares are those of all calls, also of the ones whose target is known. */
  if (c->vets && targets.count > 1)
    site->overrides = 1;
  targets.count =
      all < (1 - most_unseen) * pm_recorded(site, "runs", (uint32_t)run) ? 0 : targets.count;
  return *PM_INSERT(c->work, c->targets, (uintptr_t)site) = targets;
}
