/* The probes of a block: its runs, its test, its calls, and the addresses that follow no rule. */
#include "gcc/record/counter.h"

#include "gimplify.h"
#include "gimplify-me.h"

namespace {

const int64_t object_address = 64; /* stands for that of a variable */

/* Whether RECORD has a pointer to its own kind, or an array of such. */
bool linked_p(const_tree record) {
  for (tree field = TREE_CODE(record) == RECORD_TYPE ? TYPE_FIELDS(record) : NULL_TREE; field;
       field = DECL_CHAIN(field)) {
    tree type = TREE_CODE(field) == FIELD_DECL ? strip_array_types(TREE_TYPE(field)) : NULL_TREE;
    if (type && POINTER_TYPE_P(type) &&
        TYPE_MAIN_VARIANT(TREE_TYPE(type)) == TYPE_MAIN_VARIANT(record))
      return true;
  }
  return false;
}

/* Whether POINTER is some pointer plus an index, or leads to a node of a list or a tree. */
bool indexed_p(tree pointer, int depth = 2) {
  const gimple *source = TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_DEF_STMT(pointer) : nullptr;
  if (!source || linked_p(TREE_TYPE(TREE_TYPE(pointer))))
    return source;
  if (const gphi *phi = dyn_cast<const gphi *>(source))
    return depth && indexed_p(gimple_phi_arg_def(phi, 0), depth - 1);
  return is_gimple_assign(source) && gimple_assign_rhs_code(source) == POINTER_PLUS_EXPR &&
         (TREE_CODE(gimple_assign_rhs2(source)) == SSA_NAME ||
          (depth && indexed_p(gimple_assign_rhs1(source), depth - 1)));
}

/* Whether nothing but the return is left at BLOCK.  A probe there would spoil a tail call. */
bool only_returns_p(basic_block block) {
  const int most_blocks = 8;
  for (int i = 0; i < most_blocks && single_succ_p(block); i++, block = single_succ(block))
    PM_EACH_STATEMENT(at, block) {
      gimple *own = gsi_stmt(at);
      bool copies = is_gimple_assign(own) && gimple_num_ops(own) == 2 && !gimple_vuse(own);
      if (!copies && !gimple_clobber_p(own) && !is_a<greturn *>(own) && !is_a<glabel *>(own) &&
          gimple_code(own) != GIMPLE_PREDICT)
        return false;
    }
  return block == EXIT_BLOCK_PTR_FOR_FN(cfun);
}

} // namespace

void pm_counter::probe_test(uint32_t position, gcond *test) {
  basic_block block = gimple_bb(test);
  class loop *loop = block->loop_father;
  const pm_counted_loop &around = state_of(loop);
  bool only_exit = loop->num && around.exits.count == 1 && around.exits.at[0]->src == block;
  if (only_exit && around.closed)
    return;
  pm_writer out;
  tree left = gimple_cond_lhs(test), right = gimple_cond_rhs(test);
  tree holds = out.as_word(out.operate(gimple_cond_code(test), boolean_type_node,
                                       unshare_expr(left), unshare_expr(right)));
  edge if_true, if_false;
  extract_true_false_edges_from_block(block, &if_true, &if_false);
  if (positions[if_true->dest->index] != sketch.skeleton->blocks.at[position].ways.at[1].to + 1)
    holds = out.operate_on(BIT_XOR_EXPR, holds, out.number(1));
  out.update(place_for(loop, PM_PROBE_TRUE, position), PLUS_EXPR, holds);
  /* The test of an error, whose way leads nowhere, never holds. */
  bool checks = !EDGE_COUNT(EDGE_SUCC(block, 0)->dest->succs) ||
                !EDGE_COUNT(EDGE_SUCC(block, 1)->dest->succs);
  if (!only_exit && !checks && may_log_p(loop) &&
      (pm_nature_of(left, loop) == PM_ERRATIC || pm_nature_of(right, loop) == PM_ERRATIC))
    log(&out, loop, PM_PROBE_OUTCOMES, position, out.operate_on(PLUS_EXPR, holds, out.number(1)));
  out.insert_before(test);
}

void pm_counter::probe_switch(uint32_t position) {
  basic_block block = sketch.blocks[position];
  class loop *loop = block->loop_father;
  pm_writer out;
  for (edge e : block->succs)
    if (positions[e->dest->index]) {
      bool stays = flow_bb_inside_loop_p(loop, e->dest) || !loop->num;
      uint32_t to = positions[e->dest->index] - 1;
      out.update(stays ? place_for(loop, PM_PROBE_EDGE, position, to)
                       : word_in(loop, add_probe(PM_PROBE_EDGE, position, to)),
                 PLUS_EXPR, out.number(1));
      out.insert_on(e);
    }
}

void pm_counter::probe_call(gcall *call) {
  static const char *const final_calls[] = {"_exit",  "_Exit",   "quick_exit", "execl",
                                            "execle", "execlp",  "execv",      "execve",
                                            "execvp", "execvpe", "fexecve",    "execveat"};
  uint32_t statement = sketch.finder.of_effect(call);
  if (!statement || gimple_call_flags(call) & ECF_RETURNS_TWICE)
    return;
  pm_writer out;
  tree target = gimple_call_fndecl(call);
  for (unsigned i = 0; target && DECL_EXTERNAL(target) && i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i);
    if (TREE_CODE(argument) == SSA_NAME &&
        (fndecl_built_in_p(target) || DECL_IN_SYSTEM_HEADER(target)) &&
        INTEGRAL_TYPE_P(TREE_TYPE(argument)) &&
        types_compatible_p(TREE_TYPE(argument), size_type_node))
      out.update(place_for(gimple_bb(call)->loop_father, PM_PROBE_ARGUMENT, statement, i),
                 PLUS_EXPR, out.as_word(argument));
  }
  const char *callee = pm_plain_name(pm_decl_name(gimple_call_fndecl(call)));
  if (callee && pm_find_name(final_calls, ARRAY_SIZE(final_calls), callee) >= 0) {
    out.add(gimple_build_call(pm_runtime[PM_RUNTIME_LEAVE], 0));
  } else if (!pm_plain_call_p(call)) {
    uint32_t word = add_probe(PM_PROBE_CELL, statement, 0, sizeof(pm_cell) / sizeof(uint64_t));
    out.write(pm_runtime[PM_RUNTIME_CELL], out.operate(POINTER_PLUS_EXPR, ptr_type_node, context,
                                                       size_int(word * sizeof(uint64_t))));
  }
  out.insert_before(call);
}

/* Of the accesses to one record, only the first is logged. */
void pm_counter::probe_access(gimple *access) {
  class loop *loop = gimple_bb(access)->loop_father;
  bool stores = gimple_store_p(access);
  tree reference = stores ? gimple_assign_lhs(access) : gimple_assign_rhs1(access);
  uint32_t statement =
      stores ? sketch.finder.of_effect(access) : sketch.finder.of_value(gimple_assign_lhs(access));
  uint32_t op = sketch.skeleton->statements.at[statement].op;
  const class loop *keeper = state_of(loop).keeper;
  if ((op != PM_OP_LOAD && op != PM_OP_STORE) || !may_log_p(loop) ||
      pm_nature_of_address(reference, keeper ? keeper : loop) != PM_ERRATIC)
    return;
  poly_int64 bits, first_bit;
  tree offset;
  machine_mode mode;
  int is_unsigned, reversed, is_volatile = 0;
  tree base = get_inner_reference(reference, &bits, &first_bit, &offset, &mode, &is_unsigned,
                                  &reversed, &is_volatile);
  tree pointer = TREE_CODE(base) == MEM_REF && TREE_CODE(TREE_OPERAND(base, 0)) == SSA_NAME
                     ? TREE_OPERAND(base, 0)
                     : NULL_TREE;
  uint64_t key = pm_hash_mix(pm_key(pointer ? pointer : base), iterative_hash_expr(offset, 0));
  uint32_t earlier = pm_map_get(&logged, key);
  if ((!offset && !(pointer && (loop->num || indexed_p(pointer)))) ||
      (earlier &&
       dominated_by_p(CDI_DOMINATORS, gimple_bb(access), BASIC_BLOCK_FOR_FN(cfun, earlier))))
    return;
  pm_map_set(&arena, &logged, key, gimple_bb(access)->index);
  pm_writer out;
  tree address = pointer ? out.as_word(pointer) : out.number(object_address);
  if (offset) {
    gimple_seq steps = nullptr;
    offset = force_gimple_operand(unshare_expr(offset), &steps, true, NULL_TREE);
    gimple_seq_add_seq(&out.written, steps);
    address = out.operate_on(PLUS_EXPR, address, out.as_word(offset));
  }
  log(&out, loop, PM_PROBE_ADDRESSES, statement, address);
  out.insert_before(access);
}

void pm_counter::probe_block(uint32_t position) {
  basic_block block = sketch.blocks[position];
  if (block->index < NUM_FIXED_BLOCKS)
    return;
  class loop *loop = block->loop_father;
  PM_ARRAY(gimple *) statements = {};
  PM_EACH_STATEMENT(at, block)
    *PM_PUSH(&arena, statements) = gsi_stmt(at);
  PM_EACH_PHI(at, block)
    probe_phi(at.phi());
  pm_writer out;
  PM_EACH(each, statements) {
    gimple *statement = *each;
    tree result = gimple_get_lhs(statement);
    bool defines = result && TREE_CODE(result) == SSA_NAME;
    bool loads = defines && gimple_assign_load_p(statement);
    if (gcall *call = dyn_cast<gcall *>(statement))
      probe_call(call);
    else if (gcond *test = dyn_cast<gcond *>(statement))
      probe_test(position, test);
    else if (gimple_code(statement) == GIMPLE_SWITCH)
      probe_switch(position);
    else if (loads || (is_gimple_assign(statement) && gimple_store_p(statement)))
      probe_access(statement);
    if (loads || (defines && is_gimple_call(statement)))
      probe_value(statement, result);
  }
  bool uncertain = false;
  for (edge e : block->preds) /* it may come from a handler, or from further on */
    uncertain |= calling[e->src->index] ||
                 (e->src->index >= NUM_FIXED_BLOCKS && positions[e->src->index] - 1 >= position);
  if (uncertain && loop->header != block && (has_abnormal_edges || !only_returns_p(block))) {
    out.update(place_for(loop, PM_PROBE_RUNS, position), PLUS_EXPR, out.number(1));
    out.insert_at_start(block);
  }
  gimple *last = statements.count ? statements.at[statements.count - 1] : nullptr;
  if (calling[block->index] && last && gimple_code(last) == GIMPLE_COND) {
    out.update(place_for(loop, PM_PROBE_TESTS, position), PLUS_EXPR, out.number(1));
    out.insert_before(last);
  }
}
