/* Calls share their bodies, so each body is gone through once, after all that call it. */
#include "program/record/tally.h"

static uint64_t key_of(const pm_action *call) {
  return call->within ? (uintptr_t)call->within : (uintptr_t)call->sites;
}

static void collect(pm_tally *tally, const pm_action *list) {
  for (const pm_action *action = list; action; action = action->next) {
    if (action->kind == PM_ACTION_CALL && PM_FIND(tally->bodies, key_of(action)))
      continue;
    collect(tally, action->within);
    if (action->kind == PM_ACTION_CALL)
      *PM_INSERT(tally->arena, tally->bodies, key_of(action)) =
          (pm_tallied_body){action->within, action->callee, action->sites, 0, 0};
  }
}

pm_tally pm_start_tally(pm_arena *arena, const pm_trace *trace) {
  bool *rough = PM_NEW(arena, bool, trace->doubts.count + 1);
  double *leeways = PM_NEW(arena, double, trace->doubts.count + 1);
  for (uint32_t set = 0; set < trace->doubts.count; set++)
    PM_EACH(at, trace->doubts.at[set]) {
      const pm_gap *gap = &trace->gaps.at[*at];
      rough[set] |= gap->kind == PM_GAP_SAMPLED || gap->kind == PM_GAP_TYPICAL;
      leeways[set] = hypot(leeways[set], fmax(gap->less, gap->more));
    }
  pm_tally tally = {arena, trace->actions, rough, leeways, .bodies = {0}};
  collect(&tally, trace->actions);
  return tally;
}

/* The counts of all bodies that have the same sites. */
typedef struct sums {
  const pm_tallied_body *body;
  double calls, *runs, *entries;
} sums;

static pm_site_tally *tally_of(pm_tally *tally, pm_recorded_site *site, const pm_tallied_body *body,
                               uint32_t position) {
  pm_site_tally *own = PM_FIND(tally->sites, (uintptr_t)site);
  if (!own)
    *(own = PM_INSERT(tally->arena, tally->sites, (uintptr_t)site)) =
        (pm_site_tally){site, body->function, body->sites, .position = position};
  return own;
}

static void count_loop(pm_tally *tally, const pm_tallied_body *body, const pm_action *loop,
                       double runs, bool doubted, double leeway) {
  pm_site_tally *own = tally_of(tally, body->sites->of_cycles[loop->index], body, loop->index);
  own->runs += runs;
  own->amount += runs * loop->iterations;
  own->leeway += runs * leeway;
  own->shared |= (loop->flags & PM_ACTION_SHARED) != 0;
  if (loop->flags & PM_ACTION_RECORDED)
    own->recorded += runs * pm_complete_passes(loop);
  else if (doubted)
    own->doubted += runs * pm_complete_passes(loop);
}

static void count_list(pm_tally *tally, const sums *into, const pm_action *list, double outer,
                       bool within_doubt, double outer_leeway) {
  for (const pm_action *action = list; action; action = action->next) {
    double runs = outer * action->weight;
    bool doubted = within_doubt || tally->rough[action->doubts];
    double leeway = fmax(outer_leeway, tally->leeways[action->doubts]);
    if (action->kind == PM_ACTION_CALL) {
      pm_tallied_body *callee = PM_FIND(tally->bodies, key_of(action));
      callee->runs += runs;
      callee->leeway += runs * leeway;
      if (doubted && action->sites->scopes->calls && !action->sites->keys->is_part)
        tally_of(tally, action->sites->scopes->calls, callee, 0)->doubted += runs;
    } else if (action->kind == PM_ACTION_BLOCK) {
      pm_recorded_site *site = into->body->sites->of_blocks[action->index];
      pm_site_tally *own = site ? tally_of(tally, site, into->body, action->index) : NULL;
      into->runs[action->index] += runs;
      if (own) {
        own->runs += runs;
        own->amount += runs * action->iterations;
      }
    } else {
      if (action->kind == PM_ACTION_LOOP)
        into->entries[action->index] += runs;
      if (action->kind == PM_ACTION_LOOP && into->body->sites->of_cycles[action->index])
        count_loop(tally, into->body, action, runs, doubted, leeway);
      count_list(tally, into, action->within, runs, doubted, leeway);
    }
  }
}

static double calls_of(const sums *own, uint32_t scope) {
  return scope ? pm_calls_of_scope(own->body->function, scope, own->runs, own->entries)
         : own->body->sites->keys->is_part ? 0
                                           : own->calls;
}

static void count_calls(pm_tally *tally, const sums *own) {
  const pm_bound_sites *sites = own->body->sites;
  const pm_skeleton *skeleton = &own->body->function->skeleton;
  for (uint32_t scope = 0; scope < skeleton->scopes.count; scope++)
    if (sites->scopes[scope].calls)
      tally_of(tally, sites->scopes[scope].calls, own->body, scope)->runs += calls_of(own, scope);
  for (uint32_t cycle = 0; cycle < skeleton->cycles.count; cycle++) {
    const pm_loop *facts = pm_facts_of_cycle(own->body->function, cycle);
    const pm_cycle *range = &skeleton->cycles.at[cycle];
    if (facts && facts->flags & PM_LOOP_RECURS && sites->scopes[range->scope].calls)
      tally_of(tally, sites->scopes[range->scope].calls, own->body, range->scope)->runs +=
          own->runs[range->first] - own->entries[cycle];
  }
  for (uint32_t at = 0; at < skeleton->blocks.count; at++)
    if (sites->of_blocks[at])
      tally_of(tally, sites->of_blocks[at], own->body, at)->calls +=
          calls_of(own, skeleton->blocks.at[at].scope);
  for (uint32_t cycle = 0; cycle < skeleton->cycles.count; cycle++)
    if (sites->of_cycles[cycle])
      tally_of(tally, sites->of_cycles[cycle], own->body, cycle)->calls +=
          calls_of(own, skeleton->cycles.at[cycle].scope);
}

void pm_count_sites(pm_tally *tally) {
  pm_arena scratch = pm_arena_scratch(tally->arena);
  PM_KEYED(sums) all = {0};
  PM_EACH(own, tally->sites)
    *own = (pm_site_tally){own->site, own->function, own->sites, .position = own->position};
  PM_EACH(body, tally->bodies)
    body->runs = body->leeway = 0;
  for (const pm_action *root = tally->roots; root; root = root->next)
    PM_FIND(tally->bodies, key_of(root))->runs += root->weight;
  for (uint32_t i = tally->bodies.count; i-- > 0;) {
    const pm_tallied_body *body = &tally->bodies.at[i];
    const pm_skeleton *skeleton = &body->function->skeleton;
    sums *own = PM_FIND(all, (uintptr_t)body->sites);
    if (!own)
      *(own = PM_INSERT(&scratch, all, (uintptr_t)body->sites)) =
          (sums){body, 0, PM_NEW(&scratch, double, skeleton->blocks.count),
                 PM_NEW(&scratch, double, skeleton->cycles.count)};
    own->calls += body->runs;
    count_list(tally, &(sums){body, 0, own->runs, own->entries}, body->actions, body->runs, false,
               body->runs > 0 ? body->leeway / body->runs : 0);
  }
  PM_EACH(own, all)
    count_calls(tally, own);
  pm_arena_release(&scratch);
}
