/* The share that a branch takes may be ragged in small runs while its count is smooth.  In a cell
   list, the pairs that are tested jump with the number of cells, but those within the cut-off grow
   as the particles do.  So the rarer way is also fitted for each call of its function.  If that is
   surer, its share becomes that count over the runs that the trace has, and the program is counted
   again. */
#include "program/record/record.h"
#include "program/record/tally.h"

/* A branch is left alone if its fit is within this, if it has a smaller share of the runs of all,
   or if its share would change by less. */
static const double sure_fit = 0.05, least_runs = 0.001, least_change = 0.01;

static bool adjust(pm_arena *arena, const pm_problem *problem, const pm_site_tally *own,
                   pm_adjustments *all) {
  const pm_basic_block *block = &own->function->skeleton.blocks.at[own->position];
  int cycle = own->function->cycle_of[own->position];
  double shares[2];
  if (!pm_two_way_p(block) || !(own->calls > 0) ||
      pm_leaves_cycle_p(&own->function->skeleton, block, cycle))
    return false;
  pm_fit share = pm_fit_shares(arena, problem, own->site, block, false, shares);
  if (!(pm_doubt_of(&share) > sure_fit))
    return false;
  uint32_t rare = shares[1] == share.value;
  pm_fit count =
      pm_fit_way(arena, problem, own->site, &own->sites->scopes[block->scope], block, rare);
  double wanted = count.value * own->calls / own->runs;
  double present = rare ? own->amount / own->runs : 1 - own->amount / own->runs;
  pm_adjustment *known = PM_FIND(*all, (uintptr_t)own->site);
  if (!(wanted < 1) || !pm_clearly_surer_p(&count, &share) ||
      (known && fabs(wanted - present) <= least_change * wanted))
    return false;
  *(known ? known : PM_INSERT(arena, *all, (uintptr_t)own->site)) =
      (pm_adjustment){rare, wanted, count};
  return true;
}

bool pm_adjust_shares(pm_arena *arena, const pm_trace *trace, pm_adjustments *all) {
  const pm_problem *problem = trace->problem;
  if (problem->recorded || problem->lone ||
      problem->recording->runs.at[problem->nearest].threads > 1)
    return false;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_tally tally = pm_start_tally(&scratch, trace);
  double runs = 0;
  bool any = false;
  pm_count_sites(&tally);
  PM_EACH(own, tally.sites)
    runs += own->site->key.kind == PM_SITE_LOOP ? own->amount : own->runs;
  PM_EACH(own, tally.sites)
    if (own->site->key.kind == PM_SITE_BRANCH && own->runs >= least_runs * runs)
      any |= adjust(arena, problem, own, all);
  pm_arena_release(&scratch);
  return any;
}
