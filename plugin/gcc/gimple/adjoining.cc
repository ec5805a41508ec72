/* Finds the nests that could be fused, as far as their facts alone cannot show it. */
#include "gcc/gimple/snapshot.h"

namespace {

const int max_blocks_between = 8;
const int max_depth = 6;

bool stores_only_reals_p(const pm_body *body) {
  return !pm_any_statement_p(body, [](gimple *statement) {
    return gimple_store_p(statement) && !FLOAT_TYPE_P(TREE_TYPE(gimple_get_lhs(statement)));
  });
}

/* Whether STATEMENT could run before FIRST, given its operands.  It may load sizes and pointers
   that FIRST cannot store. */
bool plain_p(gimple *statement, const pm_body *first) {
  return is_gimple_assign(statement) && !gimple_vdef(statement) &&
         (!gimple_vuse(statement) ||
          (!FLOAT_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) && stores_only_reals_p(first)));
}

bool needs_result_p(gimple *statement, const pm_body *first, int depth);

/* Whether VALUE needs the iterations of FIRST.  A bound that its test works out does not. */
bool result_p(tree value, const pm_body *first, int depth) {
  gimple *definition = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
  if (definition && gimple_code(definition) == GIMPLE_PHI && gimple_phi_num_args(definition) == 1)
    return depth == max_depth || result_p(gimple_phi_arg_def(definition, 0), first, depth + 1);
  if (!definition || !gimple_bb(definition) ||
      !flow_bb_inside_loop_p(first->loop, gimple_bb(definition)))
    return false;
  return depth == max_depth || !plain_p(definition, first) ||
         needs_result_p(definition, first, depth + 1);
}

bool needs_result_p(gimple *statement, const pm_body *first, int depth) {
  ssa_op_iter operands;
  tree value;
  FOR_EACH_SSA_TREE_OPERAND(value, statement, operands, SSA_OP_USE) {
    if (result_p(value, first, depth))
      return true;
  }
  return false;
}

bool uses_result_p(basic_block block, const pm_body *first) {
  PM_EACH_PHI(at, block)
    for (unsigned i = 0; i < gimple_phi_num_args(at.phi()); i++)
      if (result_p(gimple_phi_arg_def(at.phi(), i), first, 0))
        return true;
  PM_EACH_STATEMENT(at, block)
    if (needs_result_p(gsi_stmt(at), first, 0))
      return true;
  return false;
}

/* Such an edge only tells the compiler a fact, as vector::size does that it is not negative. */
bool impossible_p(const_edge e) {
  return !EDGE_COUNT(e->dest->succs) && gimple_seq_unreachable_p(bb_seq(e->dest));
}

/* Returns where the one possible edge among the COUNT in EDGES leads, or NULL. */
basic_block only_destination(const edge *edges, unsigned count) {
  basic_block found = nullptr;
  for (unsigned i = 0; i < count; i++) {
    if (impossible_p(edges[i]))
      continue;
    if (found)
      return nullptr;
    found = edges[i]->dest;
  }
  return found;
}

basic_block only_successor(basic_block block) {
  return only_destination(vec_safe_address(block->succs), EDGE_COUNT(block->succs));
}

/* BLOCK has one predecessor, so its PHIs only rename, and one way on. */
bool movable_p(basic_block block, const pm_body *first) {
  PM_EACH_STATEMENT(at, block) {
    gimple *statement = gsi_stmt(at);
    if (gimple_code(statement) != GIMPLE_LABEL && gimple_code(statement) != GIMPLE_PREDICT &&
        gimple_code(statement) != GIMPLE_COND && !gimple_clobber_p(statement) &&
        !plain_p(statement, first))
      return false;
    if (needs_result_p(statement, first, 0))
      return false;
  }
  return true;
}

} // namespace

bool pm_adjoins_p(const pm_body *first, const pm_body *second) {
  basic_block header = second->loop->header;
  basic_block block = only_destination(first->exits.at, first->exits.count);
  for (int i = 0; block && block != header; i++, block = only_successor(block))
    if (block == EXIT_BLOCK_PTR_FOR_FN(cfun) || i == max_blocks_between || !single_pred_p(block) ||
        !movable_p(block, first))
      return false;
  if (!block)
    return false;
  unsigned entries = 0;
  for (edge e : header->preds)
    entries += !flow_bb_inside_loop_p(second->loop, e->src);
  return entries == 1 &&
         !pm_any_block_p(second, [&](basic_block each) { return uses_result_p(each, first); });
}
