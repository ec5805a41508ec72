/* Finds the loops that are closed, their entries and exits, and which count in registers. */
#include "gcc/record/counter.h"

void pm_counter::survey_blocks() {
  PM_EACH_BLOCK(block) {
    PM_EACH_STATEMENT(at, block)
      if (const gcall *call = dyn_cast<gcall *>(gsi_stmt(at)))
        calling[block->index] |= !pm_plain_call_p(call);
    for (edge e : block->succs) {
      calling[block->index] |= (e->flags & (EDGE_ABNORMAL | EDGE_EH)) != 0;
      has_abnormal_edges |= (e->flags & EDGE_ABNORMAL) != 0;
      for (class loop *left = block->loop_father;
           left->num && !flow_bb_inside_loop_p(left, e->dest); left = loop_outer(left))
        if (!(e->flags & (EDGE_ABNORMAL | EDGE_EH)))
          *PM_PUSH(&arena, state_of(left).exits) = e;
    }
    makes_calls |= calling[block->index];
    for (class loop *around = block->loop_father; calling[block->index] && around;
         around = loop_outer(around))
      state_of(around).closed = false;
  }
}

void pm_counter::survey_loop(class loop *loop) {
  pm_counted_loop &own = state_of(loop);
  own.closed &= !has_abnormal_edges;
  own.flat = true;
  for (class loop *inner = loop->inner; inner; inner = inner->next) {
    survey_loop(inner);
    own.flat &= state_of(inner).flat && state_of(inner).fixed;
  }
  if (!loop->num)
    return;
  for (edge e : loop->header->preds)
    if (!flow_bb_inside_loop_p(loop, e->src))
      *PM_PUSH(&arena, own.entries) = e;
  gcond *test = own.exits.count == 1
                    ? safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(own.exits.at[0]->src)))
                    : nullptr;
  gphi *counted = test && TREE_CODE(gimple_cond_rhs(test)) == INTEGER_CST &&
                          TREE_CODE(gimple_cond_lhs(test)) == SSA_NAME
                      ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(gimple_cond_lhs(test)))
                      : nullptr;
  own.fixed = counted && gimple_bb(counted) == loop->header && own.entries.count == 1 &&
              TREE_CODE(PHI_ARG_DEF_FROM_EDGE(counted, own.entries.at[0])) == INTEGER_CST &&
              pm_nature_of(gimple_cond_lhs(test), loop) == PM_STEPPING;
}

void pm_counter::survey() {
  const pm_skeleton &skeleton = *sketch.skeleton;
  loops = PM_NEW(&arena, pm_counted_loop, number_of_loops(cfun));
  positions = PM_NEW(&arena, uint32_t, last_basic_block_for_fn(cfun));
  calling = PM_NEW(&arena, bool, last_basic_block_for_fn(cfun));
  for (uint32_t i = 0; i < skeleton.blocks.count; i++)
    positions[sketch.blocks[i]->index] = i + 1;
  for (uint32_t i = 0; i < number_of_loops(cfun); i++)
    loops[i].closed = true;
  calculate_dominance_info(CDI_DOMINATORS);
  survey_blocks();
  survey_loop(current_loops->tree_root);
  for (uint32_t i = 0; i < skeleton.cycles.count; i++) {
    class loop *loop = get_loop(cfun, sketch.loop_numbers[i]);
    pm_counted_loop &own = state_of(loop);
    own.cycle = i + 1;
    own.keeper = state_of(loop_outer(loop)).keeper;
    if (!own.keeper && own.closed && own.flat && own.exits.count <= pm_most_held_exits)
      own.keeper = loop;
  }
}
