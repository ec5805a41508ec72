/* Builds the statements of probes, and puts them where GCC allows. */
#include "gcc/record/counting.h"

#include "gimplify.h"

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
  gimple_stmt_iterator at = gsi_start_nondebug_after_labels_bb(block);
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
