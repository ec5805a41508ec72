/* Predictions in words. */
#include "result/prediction.h"

#include "base/number.h"
#include "machine/machine.h"

#include <math.h>

const char *const pm_status_names[PM_STATUSES] = {"modelled", "partial", "skipped"};
const char *const pm_confidence_names[PM_CONFIDENCES] = {"high", "medium", "low"};
const char *const pm_bottleneck_names[PM_BOTTLENECKS] = {"memory", "core", "latency",
                                                         "L1",     "L2",   "L3"};
const char *const pm_origin_names[PM_ORIGINS] = {"argument", "profile", "extent", "assumed"};
const char *const pm_penalty_names[PM_PENALTIES] = {
    "memory-concurrency", "dependent-loads",      "set-up",
    "loop-exit",          "memory-contention",    "remainder",
    "line-splits",        "short-chains",         "code-fetch",
    "full-scheduler",     "no-prefetch",          "tlb",
    "set-conflicts",      "mispredicted-branches"};

const char *const pm_refinement_names[PM_REFINEMENTS] = {"halos", "cache-edge", "set-conflicts"};

const char *const pm_assumption_texts[PM_ASSUMPTIONS] = {
    "a size is unknown, and the data is taken to exceed the last cache",
    "an unknown stride or pitch is taken to be contiguous",
    "branch probabilities are the compiler's guesses",
    "irregular addresses are taken to be local, as in a stream",
    "the loop is taken to run to its count, without an early exit",
    "an instruction is missing from the machine's table, and costs what is typical of its class",
    "data that fits a cache is there on entry",
    "no data is in the caches on entry",
    "a library call or other known call has a fixed cost, whatever its arguments",
    "the run-time check that the arrays do not overlap succeeds",
    "a trip count cannot be derived from the source, and is assumed",
    "an unknown lower bound, step or number of repetitions is given a typical value",
    "the machine cannot run these instructions, which cost what is typical of their classes",
    "another loop of the nest has an unknown size, and its data is taken to exceed the last cache",
    "a size is unknown, and is taken to be the most that fits the declared arrays",
};

const char *pm_level_name(uint32_t level, uint32_t caches) {
  return pm_bottleneck_names[level < caches ? PM_BOUND_L1 + level : PM_BOUND_MEMORY];
}

pm_strings pm_transform_names(pm_arena *arena, const pm_prediction *prediction) {
  static const struct {
    uint32_t flag;
    const char *name;
  } known[] = {{PM_VECTORISED, "vectorised"},
               {PM_OUTER_VECTORISED, "vectorised along the outer loop"},
               {PM_UNROLLED, "unrolled"},
               {PM_FULLY_UNROLLED, "fully unrolled"},
               {PM_JAMMED, "unrolled and jammed"},
               {PM_INTERCHANGED, "interchanged"},
               {PM_DISTRIBUTED, "distributed"},
               {PM_VERSIONED, "versioned"},
               {PM_SPLIT, "split"}};
  pm_strings names = {0};
  for (size_t i = 0; i < PM_COUNT_OF(known); i++)
    if (prediction->transforms & known[i].flag)
      *PM_PUSH(arena, names) = known[i].name;
  if (prediction->library)
    *PM_PUSH(arena, names) = pm_format(arena, "replaced by %s", prediction->library);
  return names;
}

double pm_saturated_cycles(const pm_prediction *prediction) {
  return prediction->saturated_cycles > 0 ? prediction->saturated_cycles : prediction->cycles;
}

pm_bottleneck pm_saturated_bound(const pm_prediction *prediction) {
  return prediction->saturated_cycles > 0 ? prediction->saturated_bound : prediction->bound;
}

pm_strings pm_doubts(pm_arena *arena, const pm_prediction *prediction) {
  static const struct {
    uint32_t assumptions;
    const char *name;
  } known[] = {
      {PM_ASSUMES_FOREIGN_CODE, "the machine lacks these instructions"},
      {PM_ASSUMES_LARGE | PM_ASSUMES_CONTIGUOUS | PM_ASSUMES_TRIP_COUNT | PM_ASSUMES_MINOR_SIZE,
       "unknown size"},
      {PM_ASSUMES_BRANCHES | PM_ASSUMES_NO_EARLY_EXIT, "guessed branch"},
      {PM_ASSUMES_TYPICAL_COST, "unknown instruction"},
      {PM_ASSUMES_LOCAL_INDICES, "indirect access"},
      {PM_ASSUMES_LIBRARY_COST, "library call"}};
  pm_strings names = {0};
  if (prediction->status == PM_PARTIAL)
    *PM_PUSH(arena, names) = "unknown cost";
  for (size_t i = 0; i < PM_COUNT_OF(known); i++)
    if (prediction->assumptions & known[i].assumptions)
      *PM_PUSH(arena, names) = known[i].name;
  return names;
}

static const char *assumed_sizes(pm_arena *arena, const pm_prediction *prediction) {
  pm_text list = {.arena = arena};
  PM_EACH(size, prediction->sizes) {
    if (!pm_assumed_p(size->origin))
      continue;
    pm_text_separate(&list, ", ");
    pm_text_format(&list, "%s=%s", size->name, pm_show_number(arena, size->value));
  }
  return pm_text_string(&list);
}

static void add_verdict(pm_text *text, const pm_prediction *prediction, const char *machine) {
  pm_arena *arena = text->arena;
  pm_text_format(text, "loop is %s-bound on %s", pm_bottleneck_names[prediction->bound], machine);
  if (prediction->cores > 1)
    pm_text_format(text, " with %u cores", prediction->cores);
  if (prediction->ranks > 1)
    pm_text_format(text, " in each of %u ranks", prediction->ranks);
  if (prediction->memory_above > 0 && prediction->scaled)
    pm_text_format(text, " once %s > %s", prediction->scaled,
                   pm_show_number(arena, prediction->memory_above));

  uint32_t source = prediction->links.count;
  while (source && prediction->by_level.at[source] <= prediction->by_level.at[source - 1] &&
         !(prediction->links.at[source - 1].load_bytes > 0))
    source--;
  pm_text_format(text, ": %s%s cycles/iteration ",
                 prediction->status == PM_PARTIAL ? "at least " : "",
                 pm_show_number(arena, prediction->cycles));
  if (source) {
    const pm_link *link = &prediction->links.at[source - 1];
    pm_text_format(text, "from %s, %s in L1; %s B and ",
                   pm_level_name(source, prediction->links.count),
                   pm_show_number(arena, prediction->by_level.at[0]),
                   pm_show_number(arena, link->load_bytes + link->store_bytes));
  } else {
    pm_text_add(text, "in L1; ");
  }
  pm_text_format(text, "%s flop%s per iteration", pm_show_number(arena, prediction->flops),
                 prediction->flops == 1 ? "" : "s");
}

static void add_saturated(pm_text *text, const pm_prediction *prediction) {
  pm_text_format(text, "; on a full socket %s, %s-bound",
                 pm_show_number(text->arena, pm_saturated_cycles(prediction)),
                 pm_bottleneck_names[pm_saturated_bound(prediction)]);
}

static void add_assumed(pm_text *text, const pm_prediction *prediction) {
  const char *sizes = assumed_sizes(text->arena, prediction);
  if (prediction->assumptions & PM_ASSUMES_FOREIGN_CODE)
    pm_text_add(text, "; the machine lacks these instructions");
  uint32_t large = prediction->assumptions & PM_ASSUMES_LARGE;
  const char *kind = large == PM_ASSUMES_EXTENT ? "full arrays: " : large ? "large data: " : "";
  if (*sizes)
    pm_text_format(text, " (assuming %s%s)", kind, sizes);
}

const char *pm_warning_text(pm_arena *arena, const pm_prediction *prediction, const char *machine) {
  pm_text text = {.arena = arena};
  add_verdict(&text, prediction, machine);
  add_assumed(&text, prediction);
  add_saturated(&text, prediction);
  return text.bytes;
}

const char *pm_remark_text(pm_arena *arena, const pm_prediction *prediction, const char *machine) {
  if (prediction->status == PM_SKIPPED)
    return pm_format(arena, "loop skipped: %s", prediction->reason);
  pm_text text = {.arena = arena};
  add_verdict(&text, prediction, machine);
  pm_strings transforms = pm_transform_names(arena, prediction);
  PM_EACH(name, transforms)
    pm_text_format(&text, "%s%s", name == transforms.at ? "; " : ", ", *name);
  if (prediction->iterations_per_pass > 1 && !(prediction->transforms & PM_FULLY_UNROLLED))
    pm_text_format(&text, ", %s iterations a pass",
                   pm_show_number(arena, prediction->iterations_per_pass));
  if (prediction->status == PM_PARTIAL)
    pm_text_format(&text, "; partial: %s", prediction->reason);
  add_assumed(&text, prediction);
  add_saturated(&text, prediction);
  return text.bytes;
}

bool pm_prediction_valid_p(const pm_prediction *prediction) {
  uint32_t caches = prediction->links.count;
  bool valid =
      prediction->place.file && prediction->place.function && prediction->status < PM_STATUSES &&
      prediction->bound < PM_BOTTLENECKS && prediction->saturated_bound < PM_BOTTLENECKS &&
      prediction->confidence < PM_CONFIDENCES && caches <= PM_MAX_CACHES &&
      (prediction->status == PM_MODELLED || prediction->reason) &&
      (prediction->status == PM_SKIPPED || (caches && prediction->by_level.count == caches + 1 &&
                                            prediction->roofs.count == caches + 2));
  PM_EACH(frame, prediction->place.inlined_into)
    valid &= frame->function != NULL;
  PM_EACH(size, prediction->sizes)
    valid &= size->name && size->origin < PM_ORIGINS;
  PM_EACH(threshold, prediction->thresholds)
    valid &= threshold->symbol && threshold->footprint && threshold->holds_up_to.count <= caches;
  PM_EACH(verdict, prediction->offload) {
    valid &= verdict->gpu && (verdict->reason || verdict->bound);
    PM_EACH(choice, verdict->storage)
      valid &= choice->array && choice->strategy;
  }
  return valid;
}
