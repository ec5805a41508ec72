/* Chooses what is worth a probe.  A wrong answer costs some time or some detail, but no count. */
#include "gcc/record/counting.h"

namespace {

const int most_visited = 48; /* statements, for one question */

bool within_p(const class loop *loop, basic_block block) {
  return block && (!loop->num || flow_bb_inside_loop_p(loop, block));
}

class observer {
public:
  explicit observer(const class loop *loop) : loop(loop) {}

  pm_nature of_value(tree operand) {
    if (!operand || TREE_CODE(operand) != SSA_NAME)
      return PM_STEADY;
    gimple *source = SSA_NAME_DEF_STMT(operand);
    if (!within_p(loop, gimple_bb(source)))
      return loop->num ? PM_STEADY : PM_ERRATIC;
    if (--budget < 0)
      return PM_ERRATIC;
    if (gphi *phi = dyn_cast<gphi *>(source))
      return counter_p(phi) ? PM_STEPPING : PM_ERRATIC;
    if (!is_gimple_assign(source))
      return PM_ERRATIC;
    tree first = gimple_assign_rhs1(source);
    if (gimple_assign_rhs_code(source) == ADDR_EXPR)
      return of_address(TREE_OPERAND(first, 0));
    if (gimple_assign_load_p(source))
      return loop->num && of_address(first) == PM_STEADY && !stored_p(first) ? PM_STEADY
                                                                             : PM_ERRATIC;
    pm_nature most = PM_STEADY;
    for (unsigned i = 1; i < gimple_num_ops(source); i++) {
      pm_nature own = of_value(gimple_op(source, i));
      most = MAX(most, own);
    }
    return most == PM_STEPPING && !linear_p(gimple_assign_rhs_code(source)) ? PM_ERRATIC : most;
  }

  pm_nature of_address(tree reference) {
    pm_nature most = PM_STEADY;
    for (; handled_component_p(reference) || TREE_CODE(reference) == MEM_REF;
         reference = TREE_OPERAND(reference, 0)) {
      pm_nature own = of_value(TREE_OPERAND(reference, TREE_CODE(reference) == ARRAY_REF));
      most = MAX(most, own);
    }
    return most;
  }

private:
  static bool linear_p(tree_code code) {
    return code == PLUS_EXPR || code == MINUS_EXPR || code == POINTER_PLUS_EXPR ||
           code == MULT_EXPR || code == NEGATE_EXPR || code == LSHIFT_EXPR || code == SSA_NAME ||
           code == MIN_EXPR || code == MAX_EXPR || CONVERT_EXPR_CODE_P(code);
  }

  static bool counter_p(const gphi *phi) {
    const class loop *own = gimple_bb(phi)->loop_father;
    if (own->header != gimple_bb(phi) || !own->latch)
      return false;
    tree next = PHI_ARG_DEF_FROM_EDGE(phi, loop_latch_edge(own));
    const gimple *step = TREE_CODE(next) == SSA_NAME ? SSA_NAME_DEF_STMT(next) : nullptr;
    if (!step || !is_gimple_assign(step) || gimple_num_ops(step) != 3 ||
        (gimple_assign_rhs_code(step) != PLUS_EXPR &&
         gimple_assign_rhs_code(step) != POINTER_PLUS_EXPR))
      return false;
    bool first = gimple_assign_rhs1(step) == gimple_phi_result(phi);
    tree by = gimple_op(step, first ? 2 : 1);
    return (first || gimple_assign_rhs2(step) == gimple_phi_result(phi)) &&
           (TREE_CODE(by) != SSA_NAME || !within_p(own, gimple_bb(SSA_NAME_DEF_STMT(by))) ||
            gimple_assign_cast_p(SSA_NAME_DEF_STMT(by)));
  }

  /* Whether the loop stores to a place that is written as REFERENCE is; as it does to a seed. */
  bool stored_p(tree reference) const {
    const unsigned most_blocks = 16;
    if (loop->num_nodes > most_blocks)
      return false;
    basic_block *blocks = get_loop_body(loop);
    bool found = false;
    for (unsigned i = 0; i < loop->num_nodes; i++)
      PM_EACH_STATEMENT(at, blocks[i])
        found |= gimple_assign_single_p(gsi_stmt(at)) && gimple_store_p(gsi_stmt(at)) &&
                 operand_equal_p(gimple_assign_lhs(gsi_stmt(at)), reference, 0);
    free(blocks);
    return found;
  }

  const class loop *loop;
  int budget = most_visited;
};

bool reaches_work_p(tree name, const class loop *home, bool pointer, int *budget) {
  imm_use_iterator uses;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST(use, uses, name) {
    gimple *user = USE_STMT(use);
    if (is_gimple_debug(user) || !gimple_bb(user) || --*budget < 0)
      continue;
    class loop *around = gimple_bb(user)->loop_father;
    bool ends = gimple_code(user) == GIMPLE_COND && around->num &&
                loop_exits_from_bb_p(around, gimple_bb(user));
    if (flow_loop_nested_p(home, around) || ends ||
        (!pointer && (is_gimple_call(user) || gimple_store_p(user))))
      return true;
    tree result = gimple_code(user) == GIMPLE_PHI                         ? gimple_phi_result(user)
                  : is_gimple_assign(user) && !gimple_assign_load_p(user) ? gimple_get_lhs(user)
                                                                          : NULL_TREE;
    if (result && TREE_CODE(result) == SSA_NAME && reaches_work_p(result, home, pointer, budget))
      return true;
  }
  return false;
}

} // namespace

pm_nature pm_nature_of(tree operand, const class loop *loop) {
  return observer(loop).of_value(operand);
}

pm_nature pm_nature_of_address(tree reference, const class loop *loop) {
  return observer(loop).of_address(reference);
}

bool pm_shapes_work_p(tree name) {
  basic_block home = gimple_bb(SSA_NAME_DEF_STMT(name));
  int budget = most_visited;
  return reaches_work_p(name, home ? home->loop_father : current_loops->tree_root,
                        POINTER_TYPE_P(TREE_TYPE(name)), &budget);
}

bool pm_plain_call_p(const gcall *call) {
  if (gimple_call_internal_p(call))
    return true;
  tree callee = gimple_call_fndecl(call);
  int flags = gimple_call_flags(call);
  return callee && fndecl_built_in_p(callee) && flags & (ECF_LEAF | ECF_CONST) &&
         !(flags & (ECF_NORETURN | ECF_RETURNS_TWICE)) &&
         !fndecl_built_in_p(callee, BUILT_IN_FORK) &&
         !pm_starts_with(pm_plain_name(pm_decl_name(callee)), "exec");
}
