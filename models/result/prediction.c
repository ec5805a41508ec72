/* The names of what a prediction holds, and the check of a stored one. */
#include "result/prediction.h"

#include "machine/machine.h"
#include "result/kinds.h"

const char *const pm_status_names[PM_STATUSES] = {"modelled", "partial", "skipped"};
const char *const pm_confidence_names[PM_CONFIDENCES] = {"high", "medium", "low"};
const char *const pm_bottleneck_names[PM_BOTTLENECKS] = {"memory", "core", "latency",
                                                         "L1",     "L2",   "L3"};
const char *const pm_origin_names[PM_ORIGINS] = {"argument", "profile", "extent", "assumed",
                                                 "derived"};
#define NAME(id, number, name, ...) [number] = (name),
const char *const pm_penalty_names[PM_PENALTIES] = {PM_ALL_PENALTIES(NAME)};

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
    "the functions that it calls take what they do in the program's run",
    "a size or trip count follows from recorded runs that leave it in doubt",
    "the machine's figures are estimates; perfmodel calibrate measures those of a host",
    "an update through an index seldom meets the element of the one before",
    "nothing tells what the caches hold on entry, and the range allows for empty ones",
};

const char *pm_level_name(uint32_t level, uint32_t caches) {
  return pm_bottleneck_names[level < caches ? PM_BOUND_L1 + level : PM_BOUND_MEMORY];
}

typedef struct flag_name {
  uint32_t flags; /* any one of which it stands for */
  const char *name;
} flag_name;

pm_strings pm_transform_names(pm_arena *arena, const pm_prediction *prediction) {
  static const flag_name known[] = {{PM_VECTORISED, "vectorised"},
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
    if (prediction->transforms & known[i].flags)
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
  static const flag_name known[] = {
      {PM_ASSUMES_FOREIGN_CODE, "the machine lacks these instructions"},
      {PM_ASSUMES_LARGE | PM_ASSUMES_CONTIGUOUS | PM_ASSUMES_TRIP_COUNT | PM_ASSUMES_MINOR_SIZE |
           PM_ASSUMES_FIT,
       "unknown size"},
      {PM_ASSUMES_BRANCHES | PM_ASSUMES_NO_EARLY_EXIT, "guessed branch"},
      {PM_ASSUMES_TYPICAL_COST, "unknown instruction"},
      {PM_ASSUMES_LOCAL_INDICES | PM_ASSUMES_NO_REPEATS, "indirect access"},
      {PM_ASSUMES_LIBRARY_COST, "library call"},
      {PM_ASSUMES_CALLEES, "callees"},
      {PM_ASSUMES_CONTENTS, "unknown cache contents"},
      {PM_ASSUMES_ESTIMATES, "estimated machine"}};
  pm_strings names = {0};
  if (prediction->confidence == PM_HIGH)
    return names;
  if (prediction->status == PM_PARTIAL)
    *PM_PUSH(arena, names) = "unknown cost";
  for (size_t i = 0; i < PM_COUNT_OF(known); i++)
    if (prediction->assumptions & known[i].flags)
      *PM_PUSH(arena, names) = known[i].name;
  if (!names.count && prediction->status == PM_MODELLED)
    *PM_PUSH(arena, names) =
        pm_format(arena, "wide range (%s)", pm_loop_kind_names[pm_loop_kind_of(prediction)]);
  return names;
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
