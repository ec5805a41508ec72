/* A branch is missed as often, and a loop changes its trips as often, as in the nearest run.  The
   reuse distances of an access grow with the problem, so their span is fitted, and each point as a
   share of that (Marin and Mellor-Crummey, SIGMETRICS 2004).  Between the points, distances are
   spread evenly. An index that leads at random within 8 n bytes has the points 8 n / 6, 4 n, 40 n /
   6 and 8 n; a cache of 2 n bytes misses 3/4 of its jumps. */
#include "recorded/observed.h"

static const char *const point_names[PM_REUSE_POINTS] = {"near", "middle", "far", "span"};
static const double point_shares[PM_REUSE_POINTS] = {1.0 / 6, 0.5, 5.0 / 6, 1};

double pm_missed_share(const pm_locality *locality, double bytes) {
  double below = 0, held = 0;
  for (int i = 0; i < PM_REUSE_POINTS; below = locality->within[i], held = point_shares[i++])
    if (bytes < locality->within[i])
      return locality->jumps *
             (1 - held -
              (point_shares[i] - held) * (bytes - below) / (locality->within[i] - below));
  return 0;
}

/* Returns the number NAME of SITE for each of those called PER, in the nearest run. */
static double nearest_ratio(const pm_problem *problem, const pm_recorded_site *site,
                            const char *name, const char *per) {
  int run = site ? pm_nearest_run(problem, site, per) : -1;
  return run < 0 ? NAN
                 : pm_recorded(site, name, (uint32_t)run) / pm_recorded(site, per, (uint32_t)run);
}

/* Returns the share of random accesses within BYTES that do not come near a recent one by chance.
 */
static double far_by_chance(double bytes) {
  return pow(fmax(0, 1 - PM_RECENT_LINES * PM_SAMPLED_LINE_BYTES / bytes), 3);
}

static pm_locality locality_of(const pm_problem *problem, const pm_recorded_site *site,
                               uint32_t statement) {
  const double least_chance = 0.1;
  double span = fmax(0, pm_fit_series(problem, site, "span").value), shares[PM_MAX_RUNS];
  double jumps = fmax(0, nearest_ratio(problem, site, "jumps", "runs"));
  int nearest = pm_nearest_run(problem, site, "runs");
  double chance = nearest < 0 ? 0 : far_by_chance(pm_recorded(site, "span", (uint32_t)nearest));
  pm_locality own = {statement,
                     fmin(1, chance > least_chance ? jumps * far_by_chance(span) / chance : jumps),
                     fmin(1, fmax(0, nearest_ratio(problem, site, "repeats", "runs"))),
                     {[PM_REUSE_POINTS - 1] = span}};
  for (int i = PM_REUSE_POINTS - 1; i-- > 0;) {
    for (uint32_t run = 0; run < problem->recording->runs.count; run++)
      shares[run] = pm_recorded(site, point_names[i], run) / pm_recorded(site, "span", run);
    own.within[i] =
        fmin(span * fmax(0, pm_fit_of(problem, shares, PM_SHARE).value), own.within[i + 1]);
  }
  return own;
}

static bool same_value_p(const pm_skeleton *skeleton, uint32_t first, uint32_t second) {
  while (first != second) {
    const pm_statement *a = &skeleton->statements.at[first], *b = &skeleton->statements.at[second];
    if ((a->op != PM_OP_LOAD && a->op != PM_OP_INDEX) || a->op != b->op || a->b != b->b ||
        a->value != b->value || a->a >= first)
      return false;
    first = a->a;
    second = b->a;
  }
  return true;
}

/* Whether the only PHI of JOIN takes one of the two values that TEST compares; or an address, as
   that of std::min does. */
static bool joins_operands_p(const pm_skeleton *skeleton, const pm_basic_block *join,
                             const pm_statement *test) {
  const pm_statement *phi = &skeleton->statements.at[join->first];
  if (join->first == join->end || phi->op != PM_OP_PHI || phi->operands.count != 4 ||
      (join->first + 1 < join->end && phi[1].op == PM_OP_PHI))
    return false;
  uint32_t one = phi->operands.at[1], other = phi->operands.at[3];
  return PM_TYPE_KIND(phi->type) == PM_POINTER ||
         (same_value_p(skeleton, one, test->a) && same_value_p(skeleton, other, test->b)) ||
         (same_value_p(skeleton, one, test->b) && same_value_p(skeleton, other, test->a));
}

/* Whether BLOCK ends in a < b ? a : b or its like, of which GCC mostly makes one instruction. */
static bool picks_extreme_p(const pm_skeleton *skeleton, const pm_basic_block *block) {
  const pm_statement *test = &skeleton->statements.at[block->test];
  if (test->op == PM_OP_NOT)
    test = &skeleton->statements.at[test->a];
  if (test->op != PM_OP_LT && test->op != PM_OP_LE)
    return false;
  PM_EACH(way, block->ways) {
    const pm_basic_block *side = &skeleton->blocks.at[way->to];
    if (side->ways.count == 1 &&
        joins_operands_p(skeleton, &skeleton->blocks.at[side->ways.at[0].to], test))
      return true;
  }
  return false;
}

static void observe_block(pm_arena *arena, const pm_problem *problem, pm_observed *all,
                          uint32_t at) {
  const pm_skeleton *skeleton = all->sites.keys->skeleton;
  const pm_basic_block *block = &skeleton->blocks.at[at];
  int cycle = all->cycle_of[at];
  pm_localities *localities = cycle < 0 ? &all->outside : &all->loops[cycle].localities;
  for (uint32_t i = block->first; i < block->end; i++)
    if (all->sites.of_effects[i] && all->sites.of_effects[i]->key.kind == PM_SITE_ACCESS)
      *PM_PUSH(arena, *localities) =
          locality_of(problem, pm_for_all_callers(all->sites.of_effects[i]), i);
  const pm_recorded_site *site = pm_for_all_callers(all->sites.of_blocks[at]);
  double missed = nearest_ratio(problem, site, "missed", "runs");
  double taken = nearest_ratio(problem, site, "taken", "runs");
  /* A burst may fall on the worst stretch, but the commoner way alone is right more often. */
  all->mispredictions[at] = fmax(0, fmin(fmax(0, missed), fmin(taken, 1 - taken)));
  if (cycle < 0)
    return;
  pm_observed_loop *loop = &all->loops[cycle];
  bool stays = block->ways.count > 1 && !pm_leaves_cycle_p(skeleton, block, cycle);
  double share = 1;
  if (!isnan(missed)) {
    uint32_t run = (uint32_t)pm_nearest_run(problem, site, "runs");
    const pm_recorded_site *whole = pm_for_all_callers(all->sites.of_cycles[cycle]);
    share = fmin(1, pm_recorded(site, "runs", run) / pm_recorded(whole, "iterations", run));
    loop->mispredictions = fmax(0, loop->mispredictions) + stays * all->mispredictions[at] * share;
  }
  bool extreme = stays && picks_extreme_p(skeleton, block);
  loop->extremes += extreme * share;
  loop->missed_extremes += extreme * all->mispredictions[at] * share;
  loop->other_branches += (stays && !extreme) * share;
}

pm_observed pm_observe(pm_arena *arena, const pm_problem *problem, const pm_skeleton *skeleton,
                       const char *symbol) {
  pm_site_keys *keys = PM_NEW(arena, pm_site_keys, 1);
  *keys = pm_site_keys_of(arena, skeleton, symbol);
  pm_observed all = {pm_bind_sites(arena, problem->recording, keys, (pm_caller){0}),
                     PM_NEW(arena, pm_observed_loop, skeleton->cycles.count),
                     .mispredictions = PM_NEW(arena, double, skeleton->blocks.count),
                     .cycle_of = PM_NEW(arena, int, skeleton->blocks.count)};
  for (uint32_t at = 0; at < skeleton->blocks.count; at++)
    all.cycle_of[at] = -1;
  for (uint32_t cycle = 0; cycle < skeleton->cycles.count; cycle++) {
    const pm_recorded_site *site = pm_for_all_callers(all.sites.of_cycles[cycle]);
    bool alike = site && pm_nearest_run(problem, site, "deviation") < 0;
    all.loops[cycle] = (pm_observed_loop){
        NAN, alike ? 0 : nearest_ratio(problem, site, "changes", "entries"),
        nearest_ratio(problem, site, "fallback", "iterations"), .localities = {0}};
    for (uint32_t at = skeleton->cycles.at[cycle].first; at < skeleton->cycles.at[cycle].end; at++)
      all.cycle_of[at] = (int)cycle;
  }
  for (uint32_t at = 0; at < skeleton->blocks.count; at++)
    observe_block(arena, problem, &all, at);
  return all;
}
