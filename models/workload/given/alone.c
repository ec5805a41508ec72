/* What recorded runs tell of one function's nests when no whole program is at hand, as in the
   compiler.  Nothing can be derived there, so all trips, sizes and shares are fitted. */
#include "workload/given/runs.h"

#include "ir/copy.h"

typedef struct teller {
  pm_arena *arena;
  const pm_problem *problem;
  const pm_skeleton *skeleton;
  pm_observed seen;
  uint32_t *block_of; /* by statement */
  double *shares;     /* by block: its runs for each pass of the innermost loop around it */
  double *entered;    /* by cycle: likewise, its entries */
} teller;

/* What leaves an inner loop is shared out among its exits by their odds. */
static void share_out(teller *t) {
  const pm_skeleton *skeleton = t->skeleton;
  uint32_t next = 0;
  for (uint32_t at = 0; at < skeleton->blocks.count; at++) {
    const pm_basic_block *block = &skeleton->blocks.at[at];
    const pm_recorded_site *site = t->seen.sites.of_blocks[at];
    int cycle = t->seen.cycle_of[at];
    for (; next < skeleton->cycles.count && skeleton->cycles.at[next].first == at; next++) {
      t->entered[next] = fmin(1, t->shares[at]);
      t->shares[at] = 1;
    }
    double *odds = PM_NEW(t->arena, double, block->ways.count), staying = 0;
    bool known =
        site && !isnan(pm_fit_shares(t->arena, t->problem, site, block, false, odds).value);
    for (uint32_t way = 0; way < block->ways.count; way++) {
      uint32_t to = block->ways.at[way].to;
      odds[way] = known ? odds[way] : block->ways.at[way].probability;
      staying += cycle < 0 || pm_in_cycle_p(&skeleton->cycles.at[cycle], to) ? odds[way] : 0;
    }
    for (uint32_t way = 0; way < block->ways.count; way++) {
      uint32_t to = block->ways.at[way].to;
      bool leaves = cycle >= 0 && to >= skeleton->cycles.at[cycle].end;
      if (to > at)
        t->shares[to] += leaves        ? t->entered[cycle] * (odds[way] > 0)
                         : staying > 0 ? t->shares[at] * odds[way] / staying
                                       : 0;
    }
    t->shares[at] = fmin(1, t->shares[at]);
    for (uint32_t i = block->first; i < block->end; i++)
      t->block_of[i] = at;
  }
}

/* Returns the site of the value of STATEMENT, or else of another that has its name. */
static const pm_recorded_site *value_site(const teller *t, uint32_t statement) {
  const pm_statement *statements = t->skeleton->statements.at;
  const pm_recorded_site *site = t->seen.sites.of_values[statement];
  for (uint32_t at = 1; !site && statements[statement].name && at < t->skeleton->statements.count;
       at++)
    if (statements[at].op == PM_OP_LOAD && statements[statement].op == PM_OP_LOAD &&
        statements[at].a == statements[statement].a &&
        statements[at].value == statements[statement].value)
      site = t->seen.sites.of_values[at];
  return site;
}

static void add_values(const teller *t, pm_derived *out) {
  const pm_nest *nest = out->nest;
  for (pm_ref ref = 1; ref < nest->nodes.count && ref < nest->loops.at->first; ref++) {
    uint32_t statement = nest->nodes.at[ref].statement;
    const pm_recorded_site *site =
        statement && statement < t->skeleton->statements.count ? value_site(t, statement) : NULL;
    double block = pm_recorded(site, "block", t->problem->nearest);
    double value = !site                            ? NAN
                   : site->key.kind == PM_SITE_SIZE ? pm_fit_size(t->problem, site).value
                   : block >= 1 && block < UINT32_MAX
                       ? pm_recorded(site, "offset", t->problem->nearest)
                       : NAN;
    if (!isnan(value))
      *PM_PUSH(t->arena, out->values) =
          (pm_derived_value){ref, block >= 1 ? (uint32_t)block : 0, .value = value};
  }
}

/* Whether the runs tell how often BLOCK runs: of each branch before it in its loop, they do. */
static bool told_p(const teller *t, uint32_t block) {
  int cycle = t->seen.cycle_of[block];
  const pm_cycle *range = cycle >= 0 ? &t->skeleton->cycles.at[cycle] : NULL;
  for (uint32_t at = range ? range->first : block; at < block; at++) {
    uint32_t staying = 0;
    PM_EACH(way, t->skeleton->blocks.at[at].ways)
      staying += pm_in_cycle_p(range, way->to);
    if (staying > 1 && t->seen.cycle_of[at] == cycle && !t->seen.sites.of_blocks[at])
      return false;
  }
  return range;
}

static void add_loop(const teller *t, uint32_t cycle, pm_derived *out) {
  const pm_cycle *own = &t->skeleton->cycles.at[cycle];
  const pm_nest *nest = out->nest;
  if (!t->seen.sites.of_cycles[cycle])
    return;
  pm_fit trips = pm_fit_trips(t->problem, &t->seen.sites, cycle, NULL).best;
  out->loops[own->loop].trips = trips.value;
  out->loops[own->loop].doubtful = pm_doubtful_p(&trips);
  out->loops[own->loop].observed = &t->seen.loops[cycle];
  for (pm_body_walk at = pm_walk_body(nest, own->loop); pm_walk_on(&at);) {
    const pm_node *node = &nest->nodes.at[at.ref];
    if (at.inner || node->op != PM_OP_GUARD || !node->statement ||
        node->statement >= t->skeleton->statements.count)
      continue;
    uint32_t block = t->block_of[node->statement];
    if (t->seen.cycle_of[block] == (int)cycle && told_p(t, block))
      out->weights[at.ref] = t->shares[block];
  }
}

/* Returns a lower bound for the share of the run's statements that are of CYCLE's own body. */
static double work_of(const teller *t, uint32_t cycle) {
  const pm_recorded_site *site = t->seen.sites.of_cycles[cycle];
  const pm_recording *recording = t->problem->recording;
  const pm_cycle *own = &t->skeleton->cycles.at[cycle];
  double statements = 0, ratios[PM_MAX_RUNS];
  for (uint32_t at = own->first; at < own->end; at++)
    if (t->seen.cycle_of[at] == (int)cycle)
      statements +=
          t->shares[at] * (t->skeleton->blocks.at[at].end - t->skeleton->blocks.at[at].first);
  for (uint32_t run = 0; run < recording->runs.count; run++)
    ratios[run] =
        pm_recorded(pm_for_all_callers(site), "iterations", run) / recording->runs.at[run].work;
  return fmin(1, fmax(0, statements * pm_fit_of(t->problem, ratios, PM_SHARE).low));
}

pm_told_function pm_tell_of_function(pm_arena *arena, const pm_problem *problem,
                                     const pm_skeleton *skeleton, const char *symbol,
                                     const pm_function *facts) {
  teller t = {arena,
              problem,
              skeleton,
              pm_observe(arena, problem, skeleton, symbol),
              PM_NEW(arena, uint32_t, skeleton->statements.count),
              PM_NEW(arena, double, skeleton->blocks.count),
              PM_NEW(arena, double, skeleton->cycles.count)};
  pm_told_function told = {.sites = t.seen.sites,
                           .work = PM_NEW(arena, double *, facts->nests.count)};
  pm_derived **of_nest = PM_NEW(arena, pm_derived *, facts->nests.count);
  told.nests =
      (pm_derived_nests){PM_NEW(arena, pm_derived, facts->nests.count), 0, facts->nests.count};
  share_out(&t);
  for (uint32_t nest = 0; nest < facts->nests.count; nest++)
    told.work[nest] = PM_NEW(arena, double, facts->nests.at[nest].loops.count);
  PM_EACH(cycle, skeleton->cycles) {
    uint32_t position = (uint32_t)(cycle - skeleton->cycles.at), nest = cycle->nest - 1;
    if (!cycle->nest || facts->nests.at[nest].skipped)
      continue;
    double work =
        t.seen.sites.scopes[cycle->scope].likeness == PM_REWRITTEN ? NAN : work_of(&t, position);
    for (int loop = (int)cycle->loop; loop >= 0;
         loop = pm_loop_parent(&facts->nests.at[nest], (uint32_t)loop))
      told.work[nest][loop] += work;
    if (!of_nest[nest] && t.seen.sites.of_cycles[position]) {
      *(of_nest[nest] = PM_PUSH(arena, told.nests)) =
          pm_start_derived(arena, &facts->nests.at[nest]);
      add_values(&t, of_nest[nest]);
    }
    if (of_nest[nest])
      add_loop(&t, position, of_nest[nest]);
  }
  return told;
}
