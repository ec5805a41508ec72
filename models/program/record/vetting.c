/* Holds the interpreter against a run, as that is added.  The program is counted with all that the
   run has recorded at hand.  What the count asks for is needed.  Where it has not asked, and is
   wrong, the site gets `override`, and the program is counted again.  That finds a default that an
   input deck has changed in a way that the interpreter cannot follow.

   Branches and loops are judged by their own shares and trips, so an error further out does not
   mark them.  Only once those agree are whole functions marked, whose calls are then fitted as
   totals. */
#include "program/record/record.h"
#include "program/record/tally.h"

#include "program/link/linkage.h"

enum { MAX_ROUNDS = 8 };
/* A function with less of the work is not worth a fit of its own, nor a smaller error a mark. */
static const double least_share = 0.001;

static double error_of(double derived, double recorded) {
  double error = fabs(derived - recorded) / fmax(derived, recorded);
  return error > least_share && fabs(derived - recorded) > 1e-9 ? error : 0;
}

/* The interpreter takes a team for one thread, so what shares out the work goes other ways. */
static bool meets_team_p(const pm_linked *function) {
  PM_EACH(statement, function->skeleton.statements)
    if (statement->op == PM_OP_SYMBOL &&
        (pm_starts_with(statement->name, "GOMP_") || pm_starts_with(statement->name, "omp_")))
      return true;
  return false;
}

static double error_of_loop(const pm_site_tally *own, bool threaded) {
  const pm_loop *facts = pm_facts_of_cycle(own->function, own->position);
  bool parallel = facts && facts->flags & PM_LOOP_PARALLEL;
  return threaded && (own->shared || parallel)
             ? 0
             : error_of(own->amount / own->runs, pm_recorded(own->site, "iterations", 0) /
                                                     pm_recorded(own->site, "entries", 0));
}

static double error_of_branch(pm_arena *arena, const pm_site_tally *own, bool threaded) {
  const pm_basic_block *block = &own->function->skeleton.blocks.at[own->position];
  int cycle = own->function->cycle_of[own->position];
  if (pm_leaves_cycle_p(&own->function->skeleton, block, cycle))
    return 0;
  double last = 0;
  PM_EACH(way, block->ways)
    if (way->to == block->ways.at[block->ways.count - 1].to)
      last += pm_way_count(arena, own->site, block, (uint32_t)(way - block->ways.at), 0);
  double derived = own->amount / own->runs, recorded = last / pm_recorded(own->site, "runs", 0);
  /* A way that one in a thousand takes may be missed by sampling. */
  bool rare = fabs(derived - recorded) <= least_share && own->runs * least_share >= 1;
  return rare || (threaded && meets_team_p(own->function))
             ? 0
             : fmax(error_of(derived, recorded), error_of(1 - derived, 1 - recorded));
}

/* Returns whether the mark is new. */
static bool mark(pm_recorded_site *site, double error) {
  bool is_new = site->overrides == 0 && error > 0;
  site->overrides = is_new ? error : site->overrides;
  site->needed |= is_new;
  return is_new;
}

/* Whether some way of the branch has loops ahead that another lacks, or starts with a call of the
   program's. */
static bool leads_to_work_p(pm_linkage *linkage, const pm_site_tally *own) {
  pm_unit_function *function = &linkage->functions[own->function->number];
  const pm_skeleton *skeleton = &own->function->skeleton;
  const pm_basic_block *block = &skeleton->blocks.at[own->position];
  const pm_outlook *outlooks = pm_outlooks_of(linkage, function);
  PM_EACH(way, block->ways) {
    if (outlooks[way->to].work != outlooks[block->ways.at->to].work)
      return true;
    for (uint32_t at = skeleton->blocks.at[way->to].first;
         outlooks[way->to].ways_in == 1 && at < skeleton->blocks.at[way->to].end; at++)
      if (skeleton->statements.at[at].op == PM_OP_CALL &&
          pm_direct_callee(linkage, function, &skeleton->statements.at[at]))
        return true;
  }
  return false;
}

/* Small errors count only in functions that lead to some work. */
static bool mark_locally(pm_linkage *linkage, pm_tally *tally, const pm_recorded_run *run) {
  bool any = false;
  PM_EACH(own, tally->sites) {
    const pm_skeleton *skeleton = &own->function->skeleton;
    bool loop = own->site->key.kind == PM_SITE_LOOP;
    if (!(own->runs > 0) || (!loop && own->site->key.kind != PM_SITE_BRANCH))
      continue;
    uint32_t scope =
        loop ? skeleton->cycles.at[own->position].scope : skeleton->blocks.at[own->position].scope;
    double error = loop ? error_of_loop(own, run->threads > 1)
                        : error_of_branch(tally->arena, own, run->threads > 1);
    if (own->sites->scopes[scope].function->reach >= least_share * run->work ||
        (error > PM_SMALL_ERROR && (loop || leads_to_work_p(linkage, own))))
      any |= mark(own->site, error);
  }
  return any;
}

/* Marks the function with the most work within it, of those whose calls are off.  Its callees may
   then be right.  With ALL, they are marked too. */
static bool mark_calls(const pm_tally *tally, pm_recording *run, bool recursions, bool all) {
  pm_recorded_site *worst = NULL;
  double most = 0;
  bool any = false;
  PM_EACH(function, run->functions) {
    pm_recorded_site *site =
        pm_find_site(*function, &(pm_site_key){.kind = PM_SITE_CALLS}, (pm_caller){0});
    const pm_site_tally *own = PM_FIND(tally->sites, (uintptr_t)site);
    bool recurs = pm_recorded(site, "recursive", 0) > 0;
    double derived = own ? own->runs : 0;
    if (!site || site->overrides > 0 || (recursions && !recurs) ||
        (!recurs && ((*function)->reach < least_share * run->runs.at->work ||
                     (run->runs.at->threads > 1 && derived > 0))) ||
        error_of(derived, pm_recorded(site, "all", 0) / run->runs.at->ranks) <=
            (recurs ? 0 : PM_SMALL_ERROR))
      continue;
    any |= (all || recursions) && mark(site, 1);
    worst = (*function)->reach > most ? site : worst;
    most = fmax(most, (*function)->reach);
  }
  return (worst && mark(worst, 1)) || any;
}

/* What a size needs depends on all the other marks.  Those that have decided no count are forgotten
   if asked to: they are the program's data, and no business of a file that is handed on. */
static void reset_sizes(pm_recording *run, bool forgets) {
  PM_EACH(function, run->functions)
    PM_EACH(each, (*function)->sites) {
      pm_recorded_site *site = *each;
      if (site->key.kind != PM_SITE_SIZE && site->key.kind != PM_SITE_ARRAY)
        continue;
      if (forgets && site->idle)
        pm_forget_site(site);
      site->needed = site->idle = false;
      site->overrides = 0;
    }
}

static void mark_ties(const pm_site_tally *own) {
  const pm_skeleton *skeleton = &own->function->skeleton;
  const pm_cycle *cycle = &skeleton->cycles.at[own->position];
  const pm_nest *nest = cycle->nest && !cycle->loop
                            ? &own->function->stored->record.facts.nests.at[cycle->nest - 1]
                            : NULL;
  for (pm_ref ref = 1; nest && !nest->skipped && ref < nest->loops.at->first; ref++) {
    const pm_statement *tied = &skeleton->statements.at[nest->nodes.at[ref].statement];
    const pm_recorded_function *function =
        tied->name ? own->sites->scopes[tied->scope].function : NULL;
    for (uint32_t i = 0; function && i < function->sites.count; i++)
      function->sites.at[i]->tied |= pm_equal(function->sites.at[i]->key.name, tied->name);
  }
}

/* Returns those that the interpreter sets itself, which hold only from the next count on. */
static uint32_t count_marks(const pm_recording *run) {
  uint32_t marks = 0;
  PM_EACH(function, run->functions)
    PM_EACH(site, (*function)->sites)
      marks += (*site)->overrides > 0 &&
               ((*site)->key.kind == PM_SITE_CALL || (*site)->key.kind == PM_SITE_CALLS);
  return marks;
}

static bool vet_once(pm_arena *arena, pm_recording *run, const pm_count_request *request,
                     int round) {
  pm_arena scratch = pm_arena_scratch(arena);
  uint32_t before = count_marks(run);
  pm_trace trace = pm_count_program(&scratch, request);
  pm_calibrate_trace(&scratch, &trace);
  pm_tally tally = pm_start_tally(&scratch, &trace);
  pm_count_sites(&tally);
  bool marked = count_marks(run) > before || mark_calls(&tally, run, true, false) ||
                mark_locally(request->linkage, &tally, run->runs.at);
  if (!marked || round >= MAX_ROUNDS / 2)
    marked |= mark_calls(&tally, run, false, round >= MAX_ROUNDS - 2);
  PM_EACH(own, tally.sites)
    if (own->site->key.kind == PM_SITE_LOOP && own->runs > 0)
      mark_ties(own);
  pm_arena_release(&scratch);
  return marked;
}

static bool has_idle_p(const pm_recording *run) {
  PM_EACH(function, run->functions)
    PM_EACH(site, (*function)->sites)
      if ((*site)->idle)
        return true;
  return false;
}

void pm_vet_run(pm_arena *arena, pm_recording *run, pm_count_request request) {
  request.problem = pm_problem_of(arena, run, run->runs.at->at, 0, NULL, 0);
  request.ranks = (uint32_t)run->runs.at->ranks;
  request.vets = true;
  for (int round = 0; round < MAX_ROUNDS; round++) {
    bool marked = vet_once(arena, run, &request, round);
    if (round + 1 == MAX_ROUNDS || !(marked || has_idle_p(run)))
      break;
    reset_sizes(run, !marked || round >= 1);
  }
}
