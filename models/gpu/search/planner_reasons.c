/* Says why a plan has its storage and its depth, by pricing the plans next to it. */
#include "gpu/search/planner.h"

#include "base/number.h"
#include "gpu/search/buffering.h"
#include "gpu/cost/state.h"

#include <math.h>

/* A smaller share of the time counts as no difference. */
static const double noticeable = 5e-3;

static const char *const limit_names[PM_GPU_TERM_COUNT] = {
    [PM_GPU_TERM_FP32] = "single-precision arithmetic",
    [PM_GPU_TERM_FP64] = "double-precision arithmetic",
    [PM_GPU_TERM_SPECIAL] = "special functions and conversions",
    [PM_GPU_TERM_ISSUE] = "instruction issue",
    [PM_GPU_TERM_L1] = "L1 and shared memory",
    [PM_GPU_TERM_L2] = "L2",
    [PM_GPU_TERM_DRAM] = "DRAM",
    [PM_GPU_TERM_ATOMICS] = "atomics",
    [PM_GPU_TERM_LATENCY] = "latency",
    [PM_GPU_TERM_BLOCKS] = "the start of blocks",
    [PM_GPU_TERM_LAUNCH] = "launches"};

/* Adds how the outlay OWN compares with that of global storage. */
static void tell_gain(pm_text *text, const pm_gpu_outlay *own, const pm_gpu_outlay *global) {
  double saved = 1 - own->seconds / global->seconds;
  pm_text_format(text, "%s %s%% against global", saved >= 0 ? "saves" : "loses",
                 pm_show_number(text->arena, round(1000 * fabs(saved)) / 10));
  double bytes = own->shared_bytes - global->shared_bytes;
  double registers = own->registers - global->registers;
  if (bytes > 0)
    pm_text_format(text, ", for %s KiB of shared memory a block",
                   pm_show_number(text->arena, bytes / 1024));
  if (registers > 0)
    pm_text_format(text, "%s %.0f register%s a thread", bytes > 0 ? " and" : ", for", registers,
                   registers > 1 ? "s" : "");
}

static void tell_rival(pm_text *text, const pm_gpu_outlay *own, const pm_gpu_outlay *rival,
                       const char *name) {
  double more = rival->seconds / own->seconds - 1;
  pm_text_separate(text, "; ");
  if (rival->problem)
    pm_text_format(text, "%s does not fit", name);
  else if (fabs(more) < noticeable)
    pm_text_format(text, "%s would gain nothing", name);
  else
    pm_text_format(text, "%s would take %.0f%% %s", name, pm_max(100 * fabs(more), 1),
                   more > 0 ? "longer" : "less time");
}

static const char *storage_reason(pm_arena *arena, const pm_gpu_model *model, pm_gpu_plan plan,
                                  const pm_gpu_outlay *own, uint32_t array, bool given) {
  uint8_t *storage = pm_gpu_copy_storage(arena, model->program, &plan);
  pm_gpu_strategy chosen = storage[array];
  pm_gpu_outlay outlays[PM_GPU_STRATEGY_COUNT];
  plan.storage = storage;
  /* The rival is the fastest other strategy that does other work than global and the chosen one. */
  pm_gpu_strategy rival = PM_GPU_GLOBAL;
  for (pm_gpu_strategy other = 0; other < PM_GPU_STRATEGY_COUNT; other++) {
    storage[array] = (uint8_t)other;
    outlays[other] = other == chosen ? *own : pm_gpu_outlay_of(arena, model, &plan);
    double seconds = outlays[other].seconds;
    if (seconds != own->seconds && seconds != outlays[PM_GPU_GLOBAL].seconds &&
        (!rival || seconds < outlays[rival].seconds))
      rival = other;
  }
  pm_text text = {.arena = arena};
  pm_text_add(&text, given ? "as given" : "");
  if (chosen != PM_GPU_GLOBAL && !outlays[PM_GPU_GLOBAL].problem) {
    pm_text_separate(&text, "; ");
    tell_gain(&text, own, &outlays[PM_GPU_GLOBAL]);
  }
  if (rival)
    tell_rival(&text, own, &outlays[rival], pm_gpu_strategy_names[rival]);
  return text.size ? text.bytes : "no other strategy would gain anything";
}

pm_strings pm_gpu_storage_reasons(pm_arena *arena, const pm_gpu_model *model,
                                  const pm_gpu_plan *plan, const pm_gpu_constraints *constraints) {
  pm_strings reasons = pm_gpu_storage_obstacles(arena, model, plan);
  pm_gpu_outlay own = pm_gpu_outlay_of(arena, model, plan);
  for (uint32_t i = 0; i < reasons.count; i++)
    if (own.problem)
      reasons.at[i] = own.problem;
    else if (!reasons.at[i])
      reasons.at[i] = storage_reason(arena, model, *plan, &own, i,
                                     constraints && constraints->fixes_storage &&
                                         constraints->fixes_storage[i]);
  return reasons;
}

/* Whether PROGRAM computes in double precision although it stores no double. */
static bool promoted_p(const pm_gpu_program *program) {
  double conversions = 0;
  PM_EACH(kernel, program->kernels) {
    PM_EACH(reference, kernel->references)
      if (reference->writes && reference->bytes > sizeof(float))
        return false;
    PM_EACH(loop, kernel->loops)
      conversions += loop->operations[PM_GPU_FP64][PM_GPU_CONVERT];
  }
  return conversions > 0;
}

static void tell_promotion(pm_text *text, const pm_gpu_program *program, const pm_gpu_cost *cost) {
  bool doubles = cost->bound == PM_GPU_TERM_FP64 || cost->bound == PM_GPU_TERM_SPECIAL;
  if (doubles && promoted_p(program))
    pm_text_add(text,
                "; the fields are floats, which double-precision literals or scalars promote");
}

const char *pm_gpu_depth_reason(pm_arena *arena, const pm_gpu_model *model,
                                const pm_gpu_plan *plan) {
  const pm_gpu_program *program = model->program;
  if (program->no_ghost_zones)
    return pm_format(arena, "steps cannot share a launch, since %s", program->no_ghost_zones);
  pm_gpu_cost cost = pm_gpu_time(arena, model, plan, PM_GPU_QUICK);
  if (!program->is_stencil || cost.problem)
    return NULL;
  pm_text text = {.arena = arena};
  if (plan->depth == 1) {
    bool relieved = cost.bound == PM_GPU_TERM_DRAM || cost.bound == PM_GPU_TERM_L2 ||
                    cost.bound >= PM_GPU_TERM_LATENCY;
    pm_text_format(&text, "a step is limited by %s, %s", limit_names[cost.bound],
                   relieved ? "which a ghost zone relieves only at the price of redundant work"
                            : "to which a ghost zone would only add");
  } else {
    pm_gpu_constraints plain = {.given.depth = 1, .fixes_depth = true};
    pm_gpu_ranking shallow = pm_gpu_choose_plan(arena, model, &plain).ranking;
    pm_text_format(&text, "depth %u computes each cell %s times, and is limited by %s", plan->depth,
                   pm_show_number(arena, cost.kernels.at[0].work.redundancy),
                   limit_names[cost.bound]);
    if (shallow.count)
      pm_text_format(
          &text, "; depth 1 is limited by %s, and takes %s times as long",
          limit_names[pm_gpu_time(arena, model, &shallow.at[0].plan, PM_GPU_QUICK).bound],
          pm_show_number(arena, shallow.at[0].seconds / cost.seconds));
  }
  tell_promotion(&text, program, &cost);
  return text.bytes;
}
