/* The plan of a function, and the prologue that finds its context. */
#include "gcc/record/counter.h"

#include "attribs.h"
#include "stringpool.h"
#include "tree-dfa.h"
#include "tree-into-ssa.h"

namespace {

pm_map early; /* the DECL_UIDs of functions that may run before there is thread-local storage */

void mark_early(cgraph_node *first) {
  auto_vec<cgraph_node *> waiting;
  waiting.safe_push(first);
  while (!waiting.is_empty()) {
    cgraph_node *node = waiting.pop()->ultimate_alias_target();
    if (!pm_map_add(&pm_unit_arena, &early, node->inlined_to ? pm_key(node) : DECL_UID(node->decl)))
      continue;
    for (const cgraph_edge *call = node->callees; call; call = call->next_callee)
      waiting.safe_push(call->callee);
  }
}

bool may_count_p(tree function) {
  return !pm_map_get(&early, DECL_UID(function)) &&
         !lookup_attribute("naked", DECL_ATTRIBUTES(function)) &&
         !lookup_attribute("no_profile_instrument_function", DECL_ATTRIBUTES(function));
}

} // namespace

tree pm_counter::plan() const {
  const char *symbol = pm_symbol_name(DECL_ASSEMBLER_NAME(current_function_decl));
  pm_plan_head head = {pm_skeleton_id(symbol, pm_state.skeleton), probes.count, words, ring_bytes};
  pm_text bytes = {&pm_state.arena, nullptr, 0, 0};
  pm_text_append(&bytes, &head, sizeof head);
  pm_text_append(&bytes, probes.at, probes.count * sizeof *probes.at);
  return build_string_literal(bytes.size, bytes.bytes);
}

/* Finds the context, and then does REST.  A signal's handler may fill the cell at any time, so the
   plan is read last. */
void pm_counter::add_prologue(pm_writer *rest) {
  basic_block head = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
  basic_block asking = split_edge(single_succ_edge(head));
  basic_block body = split_edge(single_succ_edge(asking));
  pm_writer out;
  tree cell = out.read(pm_runtime[PM_RUNTIME_CELL]),
       own = out.operate(NOP_EXPR, ptr_type_node, plan());
  out.write(context, out.operate(NOP_EXPR, ptr_type_node,
                                 out.read(out.memory(cell, offsetof(pm_cell, words),
                                                     PM_WORD_POINTER, true))));
  tree found = out.read(out.memory(cell, offsetof(pm_cell, plan), PM_WORD_POINTER, true));
  out.add(gimple_build_cond(NE_EXPR, found, out.as_word(own), NULL_TREE, NULL_TREE));
  out.insert_at_start(head);
  gcall *enter = gimple_build_call(pm_runtime[PM_RUNTIME_ENTER], 1, own);
  gimple_call_set_lhs(enter, context);
  out.add(enter);
  out.insert_at_start(asking);
  edge missed = single_succ_edge(head), hit = make_edge(head, body, EDGE_FALSE_VALUE);
  missed->flags = EDGE_TRUE_VALUE;
  missed->probability = profile_probability::very_unlikely();
  hit->probability = missed->probability.invert();
  asking->count = missed->count();
  rest->insert_at_start(body);
}

void pm_counter::run() {
  const pm_skeleton &skeleton = *sketch.skeleton;
  survey();
  pm_writer start;
  tree calls = word_in(current_loops->tree_root, add_probe(PM_PROBE_CALLS, 0));
  tree count = start.operate_on(PLUS_EXPR, start.read(calls), start.number(1));
  start.write(calls, count);
  for (tree decl = DECL_ARGUMENTS(current_function_decl); decl; decl = DECL_CHAIN(decl))
    if (tree name = skeleton.cycles.count ? ssa_default_def(cfun, decl) : NULL_TREE)
      if (worth_noting(name))
        note_value(&start, current_loops->tree_root, name);
  for (uint32_t i = 0; i < skeleton.blocks.count; i++)
    probe_block(i);
  for (uint32_t i = skeleton.cycles.count; i-- > 0;)
    probe_exits(get_loop(cfun, sketch.loop_numbers[i]));
  for (uint32_t i = 0; i < skeleton.cycles.count; i++)
    probe_entries(get_loop(cfun, sketch.loop_numbers[i]));
  probe_fallbacks(&start);
  choose_burst(&start, count);
  free_dominance_info(CDI_DOMINATORS);
  gsi_commit_edge_inserts();
  add_prologue(&start);
}

void pm_finish_changes() {
  free_dominance_info(CDI_DOMINATORS);
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa);
}

void pm_find_resolvers(void *, void *) {
  cgraph_node *node;
  FOR_EACH_FUNCTION(node) {
    if (node->ifunc_resolver && node->alias && node->analyzed)
      mark_early(node->get_alias_target());
  }
}

void pm_add_counting() {
  pm_sketch sketch = pm_current_sketch();
  pm_runtime[PM_KEPT_CONTEXT] = NULL_TREE;
  if (!sketch.skeleton || !may_count_p(current_function_decl) || !pm_declare_runtime())
    return;
  pm_counter(sketch).run();
  pm_finish_changes();
}
