/* The runtime as a unit sees it. */
#include "gcc/record/counting.h"

#include "alias.h"
#include "stringpool.h"

extern "C" const char pm_text_runtime[];

tree pm_runtime[PM_RUNTIME_TREES];

namespace {

tree declare_function(const char *name, tree type) {
  tree function = build_fn_decl(name, type);
  SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
  DECL_VISIBILITY(function) = VISIBILITY_HIDDEN;
  DECL_VISIBILITY_SPECIFIED(function) = 1;
  cgraph_node::get_create(function);
  return function;
}

tree private_pointer(tree type) {
  tree copy = build_distinct_type_copy(type);
  TYPE_ALIAS_SET(copy) = flag_strict_aliasing ? new_alias_set() : 0;
  return build_pointer_type(copy);
}

} // namespace

void pm_start_counting(const char *plugin) {
  flag_ipa_icf_functions = 0; /* each function is counted under its own name */
  static const ggc_root_tab roots[] = {
      {pm_runtime, PM_RUNTIME_TREES, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
      LAST_GGC_ROOT_TAB};
  register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, const_cast<ggc_root_tab *>(roots));
  register_callback(plugin, PLUGIN_ALL_IPA_PASSES_END, pm_find_resolvers, nullptr);
}

bool pm_declare_runtime() {
  static bool refused;
  if (POINTER_SIZE != 64 && !refused)
    error_at(UNKNOWN_LOCATION, "perfmodel: %<record%> needs a target with 64-bit pointers");
  refused = POINTER_SIZE != 64;
  if (refused || pm_runtime[PM_RUNTIME_CELL])
    return !refused;
  pm_runtime[PM_RUNTIME_ENTER] = declare_function(
      "pm_runtime_enter", build_function_type_list(ptr_type_node, ptr_type_node, NULL_TREE));
  pm_runtime[PM_RUNTIME_LEAVE] =
      declare_function("pm_runtime_leave", build_function_type_list(void_type_node, NULL_TREE));
  tree cell = pm_runtime[PM_RUNTIME_CELL] =
      build_decl(UNKNOWN_LOCATION, VAR_DECL, get_identifier("pm_runtime_cell"),
                 build_qualified_type(ptr_type_node, TYPE_QUAL_VOLATILE));
  SET_DECL_ASSEMBLER_NAME(cell, DECL_NAME(cell));
  TREE_PUBLIC(cell) = DECL_EXTERNAL(cell) = DECL_ARTIFICIAL(cell) = DECL_IGNORED_P(cell) = 1;
  TREE_THIS_VOLATILE(cell) = TREE_SIDE_EFFECTS(cell) = 1;
  set_decl_tls_model(cell, TLS_MODEL_INITIAL_EXEC);
  pm_runtime[PM_WORD_POINTER] = private_pointer(uint64_type_node);
  pm_runtime[PM_OUTCOME_POINTER] = private_pointer(unsigned_char_type_node);
  pm_runtime[PM_ADDRESS_POINTER] = private_pointer(uint32_type_node);
  return true;
}

void pm_write_runtime() {
  if (!pm_runtime[PM_RUNTIME_CELL] || !asm_out_file || seen_error())
    return;
  fputs("\t.pushsection .text\n", asm_out_file);
  fputs(pm_text_runtime, asm_out_file);
  fputs("\t.popsection\n", asm_out_file);
}
