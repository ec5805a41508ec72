/* The runtime as a unit sees it, and the statements that use it. */
#include "gcc/record/counting.h"

#include "alias.h"
#include "gimplify.h"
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
#ifdef GCC_I386_OPTS_H
  fputs(ix86_asm_dialect == ASM_INTEL ? "\t.att_syntax\n" : "", asm_out_file);
#endif
  fputs(pm_text_runtime, asm_out_file);
  fputs("\t.popsection\n", asm_out_file);
}

tree pm_writer::memory(tree base, int64_t offset, pm_runtime_tree pointer, bool is_volatile) {
  tree place = build2(MEM_REF, TREE_TYPE(pm_runtime[pointer]), base,
                      build_int_cst(pm_runtime[pointer], offset));
  TREE_THIS_NOTRAP(place) = 1;
  TREE_THIS_VOLATILE(place) = TREE_SIDE_EFFECTS(place) = is_volatile;
  return place;
}

tree pm_writer::operate(tree_code code, tree type, tree a, tree b) {
  tree result = make_ssa_name(type);
  add(b ? gimple_build_assign(result, code, a, b) : gimple_build_assign(result, code, a));
  return result;
}

tree pm_writer::read(tree place) {
  tree result = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(place)));
  add(gimple_build_assign(result, unshare_expr(place)));
  return result;
}

void pm_writer::write(tree place, tree value) {
  add(gimple_build_assign(unshare_expr(place), value));
}

void pm_writer::insert_before(gimple *statement) {
  gimple_stmt_iterator at = gsi_for_stmt(statement);
  gsi_insert_seq_before(&at, written, GSI_SAME_STMT);
  written = nullptr;
}

/* A statement that can throw ends its block. */
void pm_writer::insert_after(gimple *statement) {
  if (gimple_code(statement) == GIMPLE_PHI) {
    insert_at_start(gimple_bb(statement));
  } else if (!stmt_ends_bb_p(statement)) {
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_seq_after(&at, written, GSI_SAME_STMT);
  } else if (edge onwards = find_fallthru_edge(gimple_bb(statement)->succs)) {
    insert_on(onwards);
  }
  written = nullptr;
}

/* A call that returns twice must stay the first of its block. */
void pm_writer::insert_at_start(basic_block block) {
  gimple_stmt_iterator at = gsi_after_labels(block);
  if (!gsi_end_p(at) && is_gimple_call(gsi_stmt(at)) &&
      gimple_call_flags(gsi_stmt(at)) & ECF_RETURNS_TWICE)
    insert_after(gsi_stmt(at));
  else
    gsi_insert_seq_before(&at, written, GSI_SAME_STMT);
  written = nullptr;
}

void pm_writer::insert_on(edge e) {
  if (written && !(e->flags & (EDGE_ABNORMAL | EDGE_EH)))
    gsi_insert_seq_on_edge(e, written);
  written = nullptr;
}
