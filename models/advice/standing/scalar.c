/* Why a loop is scalar.  The reason is the first obstacle in the facts that accounts for what GCC
   has said, or else a plain reading of GCC's words.  GCC stops at its first obstacle, so up to two
   more are named, which the user would meet next:

       not vectorised: sqrt at line 7 may set errno (GCC: control flow in loop); also, s is a
       floating-point sum, a reduction whose order GCC must keep

   Limit: a loop that GCC has vectorised counts as that, even if it keeps a sum in order. */
#include "advice/standing/sight.h"

#include "base/number.h"
#include "ir/calls.h"

#include <string.h>

enum { MOST_FURTHER_REASONS = 2, BRIEF_BYTES = 160 };

typedef struct reading {
  const char *id, *text;
} reading;

/* What GCC's words mean where the facts show nothing. */
static const reading readings[] = {
    [PM_REFUSED_NOTHING] = {"unknown",
                            "the source shows no obstacle, and GCC's own reason was not recorded"},
    [PM_REFUSED_FORM] = {"control-flow", "it has a branch that GCC cannot turn into a selection"},
    [PM_REFUSED_COUNT] = {"unknown-trips", "GCC cannot work out its trip count; a counter that is "
                                           "unsigned, or narrower than its bound, may wrap around"},
    [PM_REFUSED_CALL] = {"call", "it has a call, or a statement that may throw"},
    [PM_REFUSED_VOLATILE] = {"volatile", "it accesses volatile data"},
    [PM_REFUSED_DEPENDENCE] = {"carried-dependence",
                               "GCC cannot rule out that one iteration uses what another writes"},
    [PM_REFUSED_OVERLAP] = {"overlap",
                            "GCC will not test at run time that its accesses do not overlap"},
    [PM_REFUSED_CARRIED] = {"carried-variable",
                            "it carries a value from one iteration to the next"},
    [PM_REFUSED_ACCESS] = {"access", "GCC cannot make vectors of an access"},
    [PM_REFUSED_OPERATION] = {"operation", "GCC has no vector form of an operation or a type"},
    [PM_REFUSED_REMAINDER] = {"cost-model", "the cost model of -O2 allows no remainder loop"},
    [PM_REFUSED_FEW_TRIPS] = {"few-trips", "it has too few iterations to fill a vector"},
    [PM_REFUSED_COST] = {"unprofitable", "GCC expects no gain"},
    [PM_REFUSED_OTHER] = {"other", "GCC has refused it"},
};

static bool vector_p(const pm_version *version) {
  return version->transforms & (PM_VECTORISED | PM_OUTER_VECTORISED | PM_LIBRARY_CALL) ||
         (version->transforms & PM_FULLY_UNROLLED && version->iterations_per_pass > 1);
}

/* Whether the source itself computes with vectors. */
static bool by_hand_p(const pm_sight *sight) {
  PM_EACH_NODE(ref, *sight->facts)
    if (sight->nodes[ref].lanes)
      return true;
  return false;
}

/* Returns why the vector code that GCC has made is not what runs; zeros if it has made none. */
static reading unused_vectors(const pm_sight *sight) {
  const pm_workload *w = &sight->timed->workload;
  const pm_version *narrowest = NULL;
  PM_EACH(version, sight->facts->versions)
    if (version->lanes > 1 && version->part == sight->own->code.main->part &&
        (!narrowest || version->lanes < narrowest->lanes))
      narrowest = version;
  if (!narrowest)
    return (reading){0};
  double trips = pm_shape_of(&w->shapes, sight->loop)->own_trips;
  if (trips < pm_least_step(narrowest))
    return (reading){"few-trips",
                     pm_format(sight->arena, "its vector code needs %.0f iterations, and it has %s",
                               pm_least_step(narrowest), pm_show_number(sight->arena, trips))};
  if (narrowest->transforms & PM_UNIT_STRIDE &&
      !(sight->own->code.main->transforms & PM_UNIT_STRIDE))
    return (reading){"stride", "its vector code runs only if the strides are 1"};
  const pm_parallelism *order = pm_parallelism_of(sight->tests, sight->loop);
  return (reading){"overlap",
                   pm_format(sight->arena, "its vector code fails a test for overlap%s%s",
                             order->obstacle == PM_OBSTACLE_MEMORY ? ", as " : "",
                             order->obstacle == PM_OBSTACLE_MEMORY ? order->reason : "")};
}

/* Returns a loop that was vectorised and then unrolled into that of SIGHT, or NULL. */
static const pm_loop *vectorised_within(const pm_sight *sight) {
  const pm_nest *nest = sight->timed->workload.nest;
  const pm_loop *end =
      nest->loops.at + pm_loop_subtree_end(nest, (uint32_t)(sight->facts - nest->loops.at));
  for (const pm_loop *inner = sight->facts + 1; inner < end; inner++)
    if (inner->transforms & PM_VECTORISED)
      return inner;
  return NULL;
}

/* Returns why GCC has not looked at the loop; zeros if it has, or that is not known. */
static reading not_tried(const pm_sight *sight) {
  const pm_code_options *options = sight->options;
  if (sight->facts->refusal.words)
    return (reading){0};
  if (!options->optimises)
    return (reading){"vectoriser-off", "the function is compiled at -O0 or -Og"};
  if (sight->own->code.main->transforms & PM_FULLY_UNROLLED)
    return (reading){"few-trips", "it is so short that GCC has unrolled it fully"};
  const pm_loop *inner = vectorised_within(sight);
  if (inner)
    return (reading){
        "other",
        pm_format(
            sight->arena,
            "GCC has vectorised the loop at line %u within it instead, and then unrolled that",
            inner->place.line)};
  if (sight->facts->refusal.cold)
    return (reading){"vectoriser-off", "GCC optimises it for size, as it does at -Os and for "
                                       "code that it expects to run rarely"};
  if (options->vectoriser == PM_VECTORISES_NOTHING)
    return (reading){"vectoriser-off", "the vectoriser is off under these flags"};
  return (reading){0};
}

static reading first_reason(const pm_sight *sight, const pm_hindrances *found,
                            pm_refusal_kind refused) {
  reading reason = not_tried(sight);
  /* Without GCC's word, what only makes vectors dear comes after what forbids them. */
  for (uint32_t dear = 0; dear <= 1; dear++)
    PM_EACH(each, *found)
      if (!reason.id && (refused ? each->causes >> refused & 1
                                 : each->sure && (each->causes >> PM_REFUSED_COST & 1) == dear))
        reason = (reading){each->id, each->text};
  if (reason.id && refused == PM_REFUSED_COST)
    reason.text = pm_format(sight->arena, "GCC expects no gain, as %s", reason.text);
  if (reason.id)
    return reason;
  if (!refused && sight->options->vectoriser == PM_VECTORISES_WHOLE)
    return (reading){"cost-model", "the source shows no obstacle, so it is likely to be the cost "
                                   "model of -O2; compile with warn=all for GCC's own reason"};
  reason = readings[refused];
  const char *operation = sight->facts->refusal.operation;
  if (refused == PM_REFUSED_CALL && pm_library_traits(operation) & PM_CALL_BLOCK)
    reason.text = pm_format(
        sight->arena, "GCC has turned a copy or a fill within it into a call to %s", operation);
  if (refused >= PM_REFUSED_ACCESS && refused <= PM_REFUSED_OPERATION)
    reason.text =
        pm_format(sight->arena, "%s%s", reason.text, pm_at_line(sight, sight->facts->refusal.line));
  return reason;
}

/* Returns why a loop around machine loops is scalar. */
static reading not_innermost(const pm_sight *sight) {
  enum { MOST_PEELED_TRIPS = 16 };
  const pm_timed_loop *loops = sight->timed->loops;
  uint32_t own = (uint32_t)(sight->own - loops), first = own;
  bool short_ones = sight->options->optimises && !sight->options->peels;
  for (uint32_t inner = sight->analysis->loops[own].end; --inner > own;)
    if (loops[inner].carrier == (int)inner) {
      const pm_poly *trips = sight->analysis->loops[inner].trips;
      short_ones &= trips && pm_number_of(trips) <= MOST_PEELED_TRIPS;
      first = inner;
    }
  return (reading){"inner-loop",
                   pm_format(sight->arena, "it holds the loop at line %u%s",
                             sight->analysis->nest->loops.at[first].place.line,
                             short_ones ? ", which is short, and which -O3 may unroll"
                                        : ", and GCC rarely vectorises around a loop")};
}

/* Returns the reason in ARENA, after the words LEAD if there are any. */
static pm_scalar_reason explain(pm_arena *arena, pm_sight *sight, const char *lead) {
  const char *words = sight->facts->refusal.words;
  if (!sight->tests && !sight->own->has_inner)
    sight->tests = pm_dependences_in(sight->arena, sight->study);
  reading reason = sight->own->has_inner ? (reading){0} : unused_vectors(sight);
  if (reason.id) {
    const char *text = pm_format(arena, "%sruns as scalar code: %s", lead, reason.text);
    return (pm_scalar_reason){reason.id, text, NULL, text};
  }
  pm_hindrances found = {0};
  if (sight->own->has_inner) {
    reason = not_innermost(sight);
  } else {
    found = pm_find_hindrances(sight, pm_refusal_kind_of(words));
    reason = first_reason(sight, &found, pm_refusal_kind_of(words));
  }
  pm_text text = {.arena = arena}, brief = text;
  pm_text_format(&brief, "%s%snot vectorised: %s", lead, *lead ? "is " : "", reason.text);
  pm_text_add(&text, brief.bytes);
  if (words)
    pm_text_format(&text, " (GCC: %s)", words);
  uint32_t further = 0;
  PM_EACH(each, found) {
    if (!each->sure || pm_equal(each->id, reason.id) || pm_equal(reason.id, "few-trips") ||
        further == MOST_FURTHER_REASONS)
      continue;
    if (!further && brief.size + strlen(each->text) <= BRIEF_BYTES)
      pm_text_format(&brief, "; also, %s", each->text);
    pm_text_format(&text, "; %s %s", further++ ? "and" : "also,", each->text);
  }
  return (pm_scalar_reason){reason.id, text.bytes, words, brief.bytes};
}

pm_scalar_reason pm_why_scalar(const pm_standing_loop *subject) {
  const pm_timed_loop *loops = subject->timed->loops;
  int carrier = loops[subject->loop].carrier;
  if (carrier < 0 || !loops[carrier].code.main || vector_p(loops[carrier].code.main) ||
      (carrier != (int)subject->loop &&
       subject->timed->workload.nest->loops.at[subject->loop].transforms & PM_VECTORISED))
    return (pm_scalar_reason){0};
  pm_arena scratch = pm_arena_scratch(subject->arena);
  pm_scalar_reason reason = {0};
  pm_sight sight;
  if (pm_look_at(&scratch, subject, &sight) && !by_hand_p(&sight))
    reason = explain(subject->arena, &sight,
                     carrier == (int)subject->loop
                         ? ""
                         : pm_format(&scratch, "unrolled into the loop at line %u, which ",
                                     sight.facts->place.line));
  pm_arena_release(&scratch);
  return reason;
}
