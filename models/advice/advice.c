/* Each kind of advice changes a copy of the models' state as the user would change the program, and
   runs the models again (variant.c).  The speedup is the ratio of the two times.

   A loop gets no advice if its prediction is a lower bound or a wild guess. */
#include "advice/advice.h"

#include "advice/change/subject.h"
#include "base/number.h"

#include <math.h>

typedef struct kind {
  pm_proposer *propose;
  /* It needs more hardware, and comes after all with a lower rank whatever it gains. */
  uint32_t rank;
  bool whole_nest; /* it is about an outermost loop, not an innermost one */
} kind;

enum { RANKS = 2 };
/* A loop with fewer iterations in a run of its nest is a remainder, or all set-up. */
enum { LEAST_ITERATIONS = 32 };

static const kind kinds[PM_ADVICE_IDS] = {
    [PM_ADVICE_INTERCHANGE] = {.propose = pm_propose_interchange},
    [PM_ADVICE_BLOCK] = {.propose = pm_propose_blocking},
    [PM_ADVICE_PAD] = {.propose = pm_propose_padding},
    [PM_ADVICE_STAGGER] = {.propose = pm_propose_staggering},
    [PM_ADVICE_RECORDS] = {.propose = pm_propose_member_arrays},
    [PM_ADVICE_NONTEMPORAL] = {.propose = pm_propose_nontemporal},
    [PM_ADVICE_FUSE] = {.propose = pm_propose_fusion},
    [PM_ADVICE_REDUCTION] = {.propose = pm_propose_partial_results},
    [PM_ADVICE_RESTRICT] = {.propose = pm_propose_restrict},
    [PM_ADVICE_MARCH] = {.propose = pm_propose_march},
    [PM_ADVICE_FLOAT] = {.propose = pm_propose_float_literals},
    [PM_ADVICE_CORES] = {.propose = pm_propose_cores, .rank = 1},
    [PM_ADVICE_OFFLOAD] = {.propose = pm_propose_offload, .rank = 1, .whole_nest = true},
};

/* What is kept of one nest. */
typedef struct pm_advice_cache {
  pm_arena arena;
  pm_toolchain toolchain;
  pm_inputs inputs;
  uint32_t nest;
  pm_model model;        /* without an analysis until it has run */
  pm_dependences *tests; /* NULL until asked for */
} cache;

static cache *cache_for(pm_adviser *adviser, uint32_t nest) {
  const pm_advice_request *request = &adviser->request;
  cache *kept = adviser->cache;
  if (!kept) {
    pm_arena own = pm_arena_scratch(adviser->arena);
    kept = adviser->cache = PM_NEW(&own, cache, 1);
    kept->arena = own;
    kept->toolchain = pm_toolchain_of(request);
    /* A simulation of each variant would take too long. */
    kept->inputs = *request->inputs;
    if (kept->inputs.traffic == PM_TRAFFIC_SIM)
      kept->inputs.traffic = PM_TRAFFIC_REFINED;
  }
  if (!kept->model.analysis || kept->nest != nest) {
    kept->nest = nest;
    kept->tests = NULL;
    kept->model = pm_model_run_cases((pm_model){.arena = &kept->arena,
                                                .function = request->function,
                                                .nest = &request->function->nests.at[nest],
                                                .machine = request->machine,
                                                .inputs = &kept->inputs});
    kept->model.shapes.binding = &kept->model.sizes.binding;
  }
  return kept;
}

void pm_adviser_release(pm_adviser *adviser) {
  if (adviser->cache) {
    pm_arena own = adviser->cache->arena;
    pm_arena_release(&own);
  }
  adviser->cache = NULL;
}

pm_dependences *pm_subject_dependences(const pm_subject *subject) {
  cache *kept = subject->cache;
  if (!kept->tests)
    kept->tests = pm_dependences_of(&kept->arena, kept->model.nest);
  return kept->tests;
}

bool pm_leaf_p(const pm_subject *subject) {
  return subject->model->analysis->loops[subject->loop].end == subject->loop + 1;
}

bool pm_has_class_p(const pm_subject *subject, pm_class kind) {
  PM_EACH(insn, subject->model->loops[subject->loop].code.main->insns)
    if (subject->model->function->forms.at[insn->form].kind == kind)
      return true;
  return false;
}

bool pm_waits_for_data_p(const pm_subject *subject) {
  return subject->cycles >= PM_LEAST_SPEEDUP * subject->timing.by_level[0];
}

bool pm_waits_for_core_p(const pm_subject *subject) {
  const pm_model *model = subject->model;
  pm_work transfers = {.traffic = subject->timing.traffic};
  pm_timing bare = pm_ecm(&transfers, model->machine, model->inputs, model->cores);
  return subject->cycles >= PM_LEAST_SPEEDUP * bare.by_level[pm_cache_count(model->machine)];
}

static bool trusted_p(const pm_prediction *prediction) {
  return prediction->status == PM_MODELLED &&
         !(prediction->assumptions & PM_ASSUMES_FOREIGN_CODE) &&
         !(prediction->assumptions & PM_ASSUMES_TRIP_COUNT && !prediction->warns);
}

/* Whether the loop goes through indices of unknown locality.  A table of rows is no such thing. */
static bool scatters_p(const pm_subject *subject) {
  if (subject->prediction->assumptions & PM_ASSUMES_LOCAL_INDICES)
    PM_EACH(access, subject->shape->accesses)
      if (access->access->address->irregular ||
          (access->access->indirect >> subject->level & 1 &&
           !(access->access->address->varies & ~access->access->indirect)))
        return true;
  return false;
}

/* Fills in the rest of SUBJECT.  Returns false if it is not an innermost machine loop, or hardly
   runs. */
static bool model_subject(pm_adviser *adviser, pm_subject *subject) {
  cache *kept = subject->cache = cache_for(adviser, subject->nest);
  pm_model *model = subject->model = &kept->model;
  const pm_loop_model *state = &model->loops[subject->loop];
  if (!state->code.main || state->has_inner || !(state->iterations >= LEAST_ITERATIONS))
    return false;
  subject->toolchain = &kept->toolchain;
  subject->inputs = &kept->inputs;
  subject->shape = pm_shape_of(&model->shapes, subject->loop);
  subject->level = pm_running_level(model, subject->loop);
  subject->timing = pm_leaf_p(subject) && !model->sizes.listed
                        ? state->timing
                        : pm_model_machine_loop(model, &model->shapes, subject->loop);
  subject->cycles = subject->timing.by_level[pm_cache_count(model->machine)];
  return subject->cycles > 0 && !scatters_p(subject);
}

static bool better_p(const pm_advice *a, const pm_advice *b) {
  if (a->attained != b->attained)
    return b->attained;
  if (kinds[a->id].rank != kinds[b->id].rank)
    return kinds[a->id].rank < kinds[b->id].rank;
  return a->speedup > b->speedup;
}

static void try_kind(pm_arena *arena, pm_subject subject, pm_advice_id id, pm_advice_list *list) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_proposal proposal = {0};
  subject.arena = &scratch;
  kinds[id].propose(&subject, &proposal);
  if (proposal.action && proposal.speedup >= PM_LEAST_SPEEDUP && isfinite(proposal.speedup)) {
    pm_advice advice = {id, pm_round_digits(proposal.speedup, 3, round),
                        pm_proposal_text(arena, &subject, &proposal), proposal.attained};
    pm_advice *slot = PM_PUSH(arena, *list);
    for (; slot > list->at && better_p(&advice, slot - 1); slot--)
      *slot = slot[-1];
    *slot = advice;
  }
  pm_arena_release(&scratch);
}

/* Whether the optimiser may have left LOOP without a machine loop inside it. */
static bool may_be_innermost_p(const pm_nest *nest, uint32_t loop) {
  for (uint32_t inner = loop + 1, end = pm_loop_subtree_end(nest, loop); inner < end; inner++)
    if (nest->loops.at[inner].versions.count)
      return false;
  return nest->loops.at[loop].versions.count > 0;
}

static pm_advice_list advise(pm_adviser *adviser, uint32_t nest, uint32_t loop,
                             const pm_prediction *prediction, bool best_only) {
  const pm_advice_request *request = &adviser->request;
  const pm_nest *facts = &request->function->nests.at[nest];
  uint32_t wanted = ~request->inputs->no_advice & ((1U << PM_ADVICE_IDS) - 1);
  pm_advice_list list = {0};
  if (!wanted || facts->skipped || facts->loops.at[loop].flags & PM_LOOP_IGNORED)
    return list;
  bool innermost = trusted_p(prediction) && may_be_innermost_p(facts, loop);
  bool outermost = !prediction->depth && prediction->status != PM_SKIPPED &&
                   (request->gpu || prediction->offload.count);
  pm_subject subject = {.request = request, .nest = nest, .loop = loop, .prediction = prediction};
  innermost = innermost && model_subject(adviser, &subject);
  for (uint32_t rank = 0; rank < RANKS && !(best_only && list.count); rank++)
    for (pm_advice_id id = 0; id < PM_ADVICE_IDS; id++)
      if (wanted >> id & 1 && kinds[id].rank == rank &&
          (kinds[id].whole_nest ? outermost : innermost))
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
