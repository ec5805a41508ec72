/* The plugin's entry, and its places among GCC's passes.  Unless `record` is asked for, every pass
   only reads. */
#include "gcc/driver/driver.h"
#include "gcc/rtl/machine_loops.h"
#include "gcc/gimple/written.h"
#include "gcc/common/guard.h"
#include "gcc/gimple/snapshot.h"
#include "gcc/common/options.h"
#include "gcc/driver/code_flags.h"
#include "gcc/gimple/regions.h"
#include "gcc/common/state.h"
#include "gcc/record/record.h"
#include "gcc/skeleton/skeleton.h"

#include "context.h"

namespace {

const char *plugin_name;

void on_pass(void *pass, void *) {
  static const opt_pass *next;
  next = static_cast<const opt_pass *>(pass);
  if (pm_stop_listening() && pm_state_active_p())
    pm_guarded(pm_read_refusals);
  if (pm_state_active_p())
    pm_guarded([] { pm_follow_loops(next); });
}

/* Only a function with loops is followed from pass to pass. */
void watch_passes() {
  unregister_callback(plugin_name, PLUGIN_PASS_EXECUTION);
  if (pm_state_active_p())
    register_callback(plugin_name, PLUGIN_PASS_EXECUTION, on_pass, nullptr);
}

void take_snapshot() {
  pm_state_clear();
  if (pm_sketches_p())
    pm_start_skeleton();
  pm_take_snapshot();
  if (pm_sketches_p())
    pm_finish_skeleton();
  watch_passes();
}

void snapshot() {
  pm_guarded(take_snapshot);
  if (pm_options.record)
    pm_add_counting();
}

void record_source() {
  pm_record_written_flops();
  pm_record_result_names();
  pm_record_lasting_variables();
  pm_record_outlined_arguments();
  if (pm_sketches_p()) {
    pm_record_identities();
    pm_record_stamp();
  }
}

/* -O0 and -Og have their own pipelines, without the pass that the others are read before. */
void snapshot_if_not_optimising() {
  pm_state_clear();
  if (!optimize || optimize_debug)
    snapshot();
}

void find_machine_loops() {
  if (pm_state_active_p())
    pm_find_machine_loops();
  else if (pm_state.loop_free == cfun && pm_options.note == PM_NOTE_FULL && pm_state.has_reals)
    pm_find_leaf();
}

pm_predictions predictions;
const char *note;

void predict() {
  pm_version_reader reader;
  if (pm_state.loop_free == cfun)
    pm_read_cost_record(&reader);
  else
    pm_read_machine_loops(&reader);
  if (pm_state.facts.nests.count)
    pm_state.facts.options = pm_resolved_options();
  pm_apply_pragmas();
  predictions = pm_predict_function();
}

void describe() {
  if (pm_sketched_p())
    pm_state.outside_insns = pm_count_outside_insns();
  note = pm_note_directives(predictions);
}

void after_final() {
  pm_release_assembly();
  predictions = {};
  note = nullptr;
  if (pm_state_active_p())
    pm_guarded(predict);
  if ((pm_sketched_p() && pm_options.note == PM_NOTE_FULL) ||
      (pm_state_active_p() && pm_options.note != PM_NOTE_NONE && predictions.count))
    pm_guarded(describe);
  pm_write_assembly(note != nullptr);
  if (note)
    fputs(note, asm_out_file);
  if (pm_state_active_p()) {
    pm_diagnose(predictions);
    pm_guarded(pm_check_given_sizes);
  }
  pm_state_clear();
  watch_passes();
}

template <void (*work)()> void guarded() {
  pm_guarded(work);
}

struct stage {
  const char *name; /* with a star, it has no dump file */
  opt_pass_type type;
  pass_positioning_ops position;
  const char *reference;
  void (*work)();
};

const stage stages[] = {
    /* Directives still have their clauses and bodies. */
    {"*perfmodel_regions", GIMPLE_PASS, PASS_POS_INSERT_BEFORE, "omplower",
     guarded<pm_record_regions>},
    /* Nothing has been folded yet, beyond what the front end does. */
    {"*perfmodel_source", GIMPLE_PASS, PASS_POS_INSERT_AFTER, "ssa", guarded<record_source>},
    /* The first place after inlining that all optimisation levels pass. */
    {"*perfmodel_plain", GIMPLE_PASS, PASS_POS_INSERT_AFTER, "adjust_alignment",
     snapshot_if_not_optimising},
    /* Inlined constants have been propagated, and no loop has been unrolled. */
    {"*perfmodel_snapshot", GIMPLE_PASS, PASS_POS_INSERT_BEFORE, "cunrolli", snapshot},
    /* The blocks are in their final form. */
    {"*perfmodel_loops", RTL_PASS, PASS_POS_INSERT_BEFORE, "*free_cfg", find_machine_loops},
    {"*perfmodel_capture", RTL_PASS, PASS_POS_INSERT_BEFORE, "final", pm_capture_assembly},
    {"perfmodel", RTL_PASS, PASS_POS_INSERT_AFTER, "final", after_final},
};

/* The versions of all loops have been made. */
const stage counting_stage = {"*perfmodel_versions", GIMPLE_PASS, PASS_POS_INSERT_BEFORE,
                              "optimized", pm_count_fallbacks};

class stage_pass : public opt_pass, public pm_malloced {
public:
  stage_pass(const pass_data &data, void (*work)()) : opt_pass(data, g), work(work) {}
  unsigned execute(function *) override {
    work();
    return 0;
  }

private:
  void (*work)();
};

void register_stage(const char *plugin, const stage &where) {
  pass_data data = {};
  data.type = where.type;
  data.name = where.name;
  data.optinfo_flags = where.name[0] == '*' ? OPTGROUP_NONE : OPTGROUP_LOOP;
  data.tv_id = TV_PLUGIN_RUN;
  register_pass_info info = {new stage_pass(data, where.work), where.reference, 1, where.position};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}

void finish_unit(void *, void *) {
  pm_write_briefs();
  pm_write_runtime();
  if (pm_options.note == PM_NOTE_FULL && asm_out_file && !seen_error())
    pm_guarded([] { fputs(pm_variable_directives(), asm_out_file); });
}

/* With -flto, loops are compiled when the program is linked. */
void on_ipa_start(void *, void *) {
  if (!flag_generate_lto || flag_fat_lto_objects || in_lto_p || pm_options.linked ||
      !(pm_driver_may_have_p("'-c'") || pm_driver_may_have_p("'-S'")))
    return;
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
    function *fn = DECL_STRUCT_FUNCTION(node->decl);
    if (fn && loops_for_fn(fn) && loops_for_fn(fn)->tree_root->inner) {
      inform(UNKNOWN_LOCATION,
             "perfmodel: with %<-flto%>, loops are predicted at link time; put the "
             "plugin and its arguments on the link line");
      return;
    }
  }
}

} // namespace

/* Called by plugin_init, once the compiler is known to be the one that this was built for. */
extern "C" int pm_plugin_start(void *arguments) {
  plugin_name_args *plugin = static_cast<plugin_name_args *>(arguments);
  static plugin_info info = {PM_VERSION,
                             "Predicts the speed of loops; see -fplugin-arg-perfmodel-help"};
  plugin_name = plugin->base_name;
  register_callback(plugin->base_name, PLUGIN_INFO, nullptr, &info);
  pm_state_clear();
  pm_track_dependencies(plugin->base_name);
  pm_read_options(plugin);
  pm_enable_warnings();
  for (const stage &where : stages)
    register_stage(plugin->base_name, where);
  if (pm_options.record) {
    register_stage(plugin->base_name, counting_stage);
    pm_start_counting(plugin->base_name);
  }
  register_callback(plugin->base_name, PLUGIN_ALL_IPA_PASSES_START, on_ipa_start, nullptr);
  register_callback(plugin->base_name, PLUGIN_PRAGMAS, pm_register_pragmas, nullptr);
  register_callback(plugin->base_name, PLUGIN_FINISH_UNIT, finish_unit, nullptr);
  pm_carry_pragmas(plugin->base_name);
  pm_watch_loops();
  return 0;
}
