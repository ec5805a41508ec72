/* Each kind of advice changes a copy of the facts or of the workload as the user would change the
   program, and times the loop again (change/variant.c).  The speedup is the ratio of the two times:
   6 cycles against 4 is 1.5.  Less than 1.1 is not mentioned, nor a speedup whose range
   (change/range.c) starts with a loss.

   A loop gets no advice if its prediction is a lower bound or a wild guess.  Each change is priced
   alone, so two speedups need not multiply. */
#include "advice/advice.h"

#include "advice/change/subject.h"
#include "base/number.h"
#include "cpu/teams.h"

#include <math.h>

#define KIND(id, propose, reach, ...) {propose, reach},
static const struct {
  pm_proposer *propose;
  pm_reach reach;
} kinds[PM_ADVICE_IDS] = {PM_ALL_ADVICE(KIND)};

static bool needs_hardware_p(pm_advice_id id) {
  return kinds[id].reach == PM_REACH_CORES || kinds[id].reach == PM_REACH_NEST;
}

/* What is kept of one nest.  It lives as long as the studies. */
typedef struct pm_advice_cache {
  const pm_study *study;
  pm_inputs inputs;
  pm_timed_nest timed;
  pm_dependences *tests; /* NULL until asked for */
} cache;

static cache *cache_for(pm_adviser *adviser, uint32_t nest, pm_study *study) {
  const pm_advice_request *request = &adviser->request;
  if (adviser->cache && adviser->cache->study == study)
    return adviser->cache;
  cache *kept = adviser->cache = PM_NEW(request->studies->arena, cache, 1);
  kept->study = study;
  /* A simulation of each variant would take too long. */
  kept->inputs = *request->inputs;
  if (kept->inputs.traffic == PM_TRAFFIC_SIM)
    kept->inputs.traffic = PM_TRAFFIC_REFINED;
  kept->timed = request->timed && request->inputs->traffic == kept->inputs.traffic
                    ? request->timed[nest]
                    : pm_time_cases(request->studies->arena, request->studies->function,
                                    pm_estimate_of(study), request->machine, &kept->inputs, false);
  return kept;
}

/* Fills in the rest of SUBJECT, an innermost machine loop.  Returns false if it cannot be priced.
 */
static bool complete(pm_adviser *adviser, pm_subject *subject) {
  cache *kept = cache_for(adviser, subject->position, subject->study);
  pm_standing_loop loop = {adviser->request.studies->arena, &kept->timed, subject->study,
                           subject->loop, NULL};
  if (pm_why_untried(&loop, subject->prediction))
    return false;
  subject->inputs = &kept->inputs;
  subject->tests = &kept->tests;
  pm_time_subject(adviser->request.studies->arena, subject, &kept->timed);
  return subject->cycles > 0;
}

static bool better_p(const pm_advice *a, const pm_advice *b) {
  if (a->attained != b->attained)
    return b->attained;
  if (needs_hardware_p(a->id) != needs_hardware_p(b->id))
    return needs_hardware_p(b->id);
  return a->speedup > b->speedup;
}

static void try_kind(pm_arena *arena, pm_subject subject, pm_advice_id id, pm_advice_list *list) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_proposal proposal = {0};
  subject.arena = &scratch;
  kinds[id].propose(&subject, &proposal);
  double range[2] = {0};
  if (kinds[id].reach == PM_REACH_NEST)
    subject.timed = NULL;
  if (proposal.action && proposal.speedup >= PM_LEAST_SPEEDUP && isfinite(proposal.speedup))
    pm_speedup_range(&subject, &proposal, false, range);
  if (range[0] >= 1) {
    pm_advice advice = {id,
                        pm_round_digits(proposal.speedup, 3, round),
                        {pm_round_digits(range[0], 3, floor), pm_round_digits(range[1], 3, ceil)},
                        pm_proposal_text(arena, &subject, &proposal, range),
                        proposal.attained};
    pm_advice *slot = PM_PUSH(arena, *list);
    for (; slot > list->at && better_p(&advice, slot - 1); slot--)
      *slot = slot[-1];
    *slot = advice;
  }
  pm_arena_release(&scratch);
}

static pm_advice_list advise(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                             const pm_prediction *prediction, bool best_only) {
  const pm_advice_request *request = &adviser->request;
  const pm_nest *facts = &request->studies->function->nests.at[nest];
  uint32_t wanted = ~request->inputs->no_advice & ((1U << PM_ADVICE_IDS) - 1);
  pm_advice_list list = {0};
  if (!wanted || facts->skipped || facts->loops.at[loop].flags & PM_LOOP_IGNORED)
    return list;
  bool retries = pm_only_retries_within_p(facts, loop);
  bool innermost = prediction->status == PM_MODELLED && facts->loops.at[loop].versions.count &&
                   (!pm_has_inner_code_p(facts, loop) || retries);
  bool outermost = !prediction->depth && prediction->status != PM_SKIPPED &&
                   (request->gpu || prediction->offload.count);
  pm_subject subject = {.request = request,
                        .study = pm_study_of(request->studies, facts),
                        .position = nest,
                        .loop = loop,
                        .prediction = prediction};
  innermost = innermost && complete(adviser, &subject);
  for (int hardware = 0; hardware <= 1 && !(best_only && list.count); hardware++)
    for (pm_advice_id id = 0; id < PM_ADVICE_IDS; id++)
      if (wanted >> id & 1 && needs_hardware_p(id) == hardware &&
          (kinds[id].reach == PM_REACH_NEST ? outermost
                                            : innermost && (!retries || id == PM_ADVICE_ATOMIC)))
        try_kind(adviser->arena, subject, id, &list);
  return list;
}

pm_advice_list pm_advise(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                         const pm_prediction *prediction) {
  return advise(adviser, nest, loop, prediction, false);
}

const pm_advice *pm_best_advice(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                                const pm_prediction *prediction) {
  return advise(adviser, nest, loop, prediction, true).at;
}

pm_standing pm_advised_standing(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                                const pm_prediction *prediction) {
  pm_studies *studies = adviser->request.studies;
  const pm_nest *facts = &studies->function->nests.at[nest];
  if (facts->skipped || prediction->status == PM_SKIPPED)
    return (pm_standing){0};
  pm_study *study = pm_study_of(studies, facts);
  cache *kept = cache_for(adviser, nest, study);
  return pm_standing_of(&(pm_standing_loop){adviser->arena, &kept->timed, study, loop, kept->tests},
                        prediction);
}
