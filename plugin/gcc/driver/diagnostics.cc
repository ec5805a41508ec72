/* A plugin cannot add a -W option, so the warnings borrow -Wdisabled-optimization, which GCC
   itself hardly uses.  That makes pragmas, -Wno- and -Werror= work on them. */
#include "gcc/driver/driver.h"

#include "gcc/common/guard.h"
#include "gcc/common/options.h"
#include "gcc/common/state.h"

#include "dumpfile.h"
#include "opts.h"
#include "toplev.h"

extern "C" {
#include "advice/advice.h"
#include "workload/given/runs.h"
}

namespace {

/* The source loops that have had each kind of message. */
pm_map warned, remarked, judged;

bool first_time_p(pm_map *told, const pm_place &place) {
  uint64_t key = pm_hash_mix(pm_hash_string(place.file), uint64_t(place.line) << 32 | place.column);
  bool first = !pm_map_get(told, key);
  pm_map_set(&pm_unit_arena, told, key, 1);
  return first;
}

bool named_in_werror_p() {
  for (unsigned i = 0; i < save_decoded_options_count; i++)
    if (save_decoded_options[i].opt_index == OPT_Werror_ &&
        pm_equal(save_decoded_options[i].arg, "disabled-optimization"))
      return true;
  return false;
}

/* Memory-bound loops of one function whose verdicts rest on the same sizes. */
struct group {
  uint64_t key;
  uint32_t shown, held_back;
  location_t first_held;
  pm_text lines;
};

PM_ARRAY(group) groups;
const uint32_t shown_of_a_group = 3, listed_lines = 8;

group &group_of(const pm_prediction &prediction) {
  uint64_t key = pm_hash_mix(pm_hash_string(prediction.place.function),
                             pm_hash_string(prediction.scaled ? prediction.scaled : ""));
  PM_EACH(each, groups)
    if (each->key == key)
      return *each;
  return *PM_PUSH(&pm_state.arena,
                  groups) = {key, 0, 0, UNKNOWN_LOCATION, {&pm_state.arena, nullptr, 0, 0}};
}

pm_adviser adviser;

/* Follows the warning about SOURCE with the best advice, or else with its limit; and with why it is
   scalar. */
void advise(const pm_prediction &prediction, const pm_source_loop &source) {
  static const pm_prediction *asked;
  static const pm_source_loop *loop;
  static const pm_advice *best;
  static pm_standing standing;
  asked = &prediction;
  loop = &source;
  best = nullptr;
  standing = {};
  pm_guarded([] {
    best = pm_best_advice(&adviser, loop->nest, loop->index, asked);
    standing = pm_advised_standing(&adviser, loop->nest, loop->index, asked);
  });
  if (best)
    inform(source.location, "%s [perfmodel: %s]", best->text, pm_advice_names[best->id].id);
  else if (standing.untried && !standing.silenced)
    inform(source.location, "no advice was tried: %s", standing.untried);
  else if (standing.limit.id && !standing.silenced)
    inform(source.location, "no advice: %s", standing.limit.text);
  if (standing.scalar.id && !standing.silenced)
    inform(source.location, "%s", standing.scalar.text);
}

void warn(const pm_prediction &prediction, const pm_source_loop &source, const char *machine) {
  location_t location = source.location;
  group &alike = group_of(prediction);
  if (alike.shown < shown_of_a_group || pm_options.warn == PM_WARN_ALL) {
    auto_diagnostic_group together;
    if (warning_at(location, OPT_Wdisabled_optimization, "%s",
                   pm_warning_text(&pm_state.arena, &prediction, machine))) {
      alike.shown++;
      advise(prediction, source);
    }
    return;
  }
  alike.first_held = alike.held_back ? alike.first_held : location;
  if (++alike.held_back <= listed_lines)
    pm_text_format(&alike.lines, "%s%u", alike.held_back > 1 ? ", " : "", prediction.place.line);
}

void remark(location_t location, const char *text) {
  dump_printf_loc(MSG_NOTE | MSG_PRIORITY_USER_FACING,
                  dump_user_location_t::from_location_t(location), "perfmodel: %s\n", text);
}

void diagnose_offload(const pm_offload_verdict *verdict, location_t location) {
  pm_strings warnings = pm_offload_warnings(&pm_state.arena, verdict);
  PM_EACH(text, warnings)
    if (pm_options.warn != PM_WARN_NONE)
      warning_at(location, OPT_Wdisabled_optimization, "%s", *text);
  if (dump_enabled_p())
    remark(location, pm_offload_remark(&pm_state.arena, verdict));
}

/* A loop matters if it takes 1% of the time.  Its share of the statements tells that only within a
   factor of three, since those of others may wait longer. */
bool matters_p(const pm_source_loop &source) {
  const double least_share = 0.03;
  return !pm_told || pm_options.warn == PM_WARN_ALL ||
         !(pm_told->work[source.nest][source.index] < least_share);
}

void name_changed_functions() {
  static pm_map named;
  for (uint32_t i = 0; pm_told && i < pm_told->sites.keys->skeleton->scopes.count; i++) {
    const pm_recorded_function &function = pm_told->sites.keys->functions[i];
    pm_likeness likeness = pm_told->sites.scopes[i].likeness;
    if (likeness < PM_ALTERED || !pm_map_add(&pm_unit_arena, &named, pm_hash_string(function.name)))
      continue;
    inform(DECL_SOURCE_LOCATION(current_function_decl),
           "perfmodel: %s has other source or flags than in %s%s",
           i ? pm_format(&pm_state.arena, "the function at %s:%u, inlined here,",
                         pm_base_name(function.file), function.line)
             : "this function",
           pm_options.problem->recording->path,
           likeness == PM_ALTERED ? ", but the same loops, so its counts are used"
                                  : ", so its counts are not used");
  }
}

/* Says where the recorded runs do not tell what is asked.  Without their main, they may well be of
   another program, in which no loop of this one has any work. */
void doubt_runs() {
  static bool told;
  const pm_problem *problem = pm_options.problem;
  tree name = DECL_NAME(current_function_decl);
  const char *file = DECL_SOURCE_FILE(current_function_decl);
  if (name && file && DECL_FILE_SCOPE_P(current_function_decl) && id_equal(name, "main") &&
      !pm_recorded_namesakes(problem->recording, "main", pm_as_utf8(&pm_state.arena, file)))
    inform(DECL_SOURCE_LOCATION(current_function_decl),
           "perfmodel: this function is in no run of %s; is that of another program?",
           problem->recording->path);
  if (problem->unvaried && !told)
    inform(UNKNOWN_LOCATION, "perfmodel: %s", pm_unvaried_text(&pm_state.arena, problem));
  told = true;
  name_changed_functions();
}

void diagnose(const pm_prediction &prediction, const pm_source_loop &source, const char *machine) {
  bool warns = pm_options.warn == PM_WARN_ALL
                   ? prediction.status != PM_SKIPPED && (!prediction.outer || prediction.warns)
                   : pm_options.warn == PM_WARN_MEMORY && prediction.warns;
  /* A loop that runs on the GPU is not bound by the CPU's memory. */
  warns &= !pm_options.gpu || !(pm_facts_of(source).flags & PM_LOOP_OFFLOADED) ||
           pm_options.warn == PM_WARN_ALL;
  if (warns && matters_p(source) && first_time_p(&warned, prediction.place))
    warn(prediction, source, machine);
  if (dump_enabled_p() && first_time_p(&remarked, prediction.place))
    remark(source.location, pm_remark_text(&pm_state.arena, &prediction, machine));
  if (prediction.offload.count && matters_p(source) && first_time_p(&judged, prediction.place))
    diagnose_offload(prediction.offload.at, source.location);
}

} // namespace

void pm_enable_warnings() {
  if (pm_options.warn == PM_WARN_NONE)
    return;
  if (!global_options_set.x_warn_disabled_optimization)
    warn_disabled_optimization = 1;
  /* A prediction is no fault in the code, so -Werror alone must not stop a build. */
  if (!named_in_werror_p())
    diagnostic_classify_diagnostic(global_dc, OPT_Wdisabled_optimization, PM_KIND_WARNING,
                                   UNKNOWN_LOCATION);
}

void pm_diagnose(const pm_predictions &predictions) {
  const pm_prediction *prediction = predictions.at;
  const char *machine = predictions.count ? pm_chosen_machine()->name : nullptr;
  groups = {};
  if (predictions.count && pm_options.problem && pm_options.warn != PM_WARN_NONE &&
      !inhibit_warnings)
    doubt_runs();
  adviser = {pm_predicted, &pm_state.arena, nullptr};
  PM_EACH(source, pm_state.sources) {
    uint32_t flags = pm_facts_of(*source).flags;
    if (!(flags & (PM_LOOP_SYNTHETIC | PM_LOOP_IGNORED)))
      diagnose(*prediction, *source, machine);
    prediction += !(flags & PM_LOOP_SYNTHETIC);
  }
  PM_EACH(each, groups)
    if (each->held_back)
      inform(each->first_held, "%u more %s of this function %s memory-bound alike, at line%s %s%s",
             each->held_back, each->held_back > 1 ? "loops" : "loop",
             each->held_back > 1 ? "are" : "is", each->held_back > 1 ? "s" : "", each->lines.bytes,
             each->held_back > listed_lines ? ", ..." : "");
}
