/* What ties a nest to the rest of its function: the test that may skip it, and the values that it
   leaves behind. */
#include "gcc/gimple/snapshot.h"

#include "gcc/gimple/written.h"
#include "gcc/common/names.h"
#include "gcc/gimple/regions.h"

namespace {

const int max_blocks_followed = 4;

bool empty_p(basic_block block) {
  PM_EACH_STATEMENT(at, block)
    if (gimple_code(gsi_stmt(at)) != GIMPLE_LABEL && gimple_code(gsi_stmt(at)) != GIMPLE_PREDICT &&
        !gimple_clobber_p(gsi_stmt(at)))
      return false;
  return gsi_end_p(gsi_start_nonvirtual_phis(block));
}

/* Returns the edge by which the way from E reaches a block that does something. */
edge arrival_of(edge e) {
  for (int i = 0; i < max_blocks_followed && single_pred_p(e->dest) && single_succ_p(e->dest) &&
                  empty_p(e->dest);
       i++)
    e = single_succ_edge(e->dest);
  return e;
}

bool has_result_p(const pm_nest *nest, const char *name) {
  PM_EACH(result, nest->results)
    if (pm_equal(result->name, name))
      return true;
  return false;
}

class result_finder {
public:
  result_finder(pm_arena *arena, pm_lowerer *lowerer, const pm_body *body, const pm_ref *exits)
      : arena(arena), lowerer(lowerer), nest(body), exits(exits) {}
  void find_joined();
  void find_used();
  void find_folded(const pm_body *body);
  void find_merged();

private:
  bool usual_p(uint32_t exit) const {
    return !(lowerer->node(exits[exit]).flags & PM_NODE_COLD);
  }
  void add(const char *name, pm_ref exit, pm_ref value) {
    *PM_PUSH(arena, lowerer->builder.nest->results) = {name, variables, exit, value};
  }
  void add_joined(gphi *phi);
  bool counts_p(gimple *user) const;
  void add_if_used(tree name);
  void add_if_missing(const char *name, tree value);
  void add_merged(tree copy, tree value);

  pm_arena *arena;
  pm_lowerer *lowerer;
  const pm_body *nest;
  const pm_ref *exits; /* the EXIT node of each of the nest's */
  uint32_t variables = 0;
  pm_map joined = {}; /* the PHIs that are results as a whole, and the blocks of error paths */
};

void result_finder::add_joined(gphi *phi) {
  tree first = NULL_TREE;
  bool differs = false;
  for (int adding = 0; adding <= differs; adding++)
    for (uint32_t i = 0; i < nest->exits.count; i++) {
      edge e = arrival_of(nest->exits.at[i]);
      if (!usual_p(i) || e->dest != gimple_bb(phi))
        continue;
      tree argument = PHI_ARG_DEF_FROM_EDGE(phi, e);
      first = first ? first : argument;
      differs |= argument != first;
      if (adding)
        add(pm_counter_source_name(arena, gimple_phi_result(phi)), exits[i],
            lowerer->value(argument));
    }
  variables += differs;
  if (differs)
    pm_map_set(arena, &joined, pm_key(phi), 1);
}

/* Adds the variables whose values depend on the exit that is taken.  If the exits lead to different
   places, their number is such a variable. */
void result_finder::find_joined() {
  pm_map places = {};
  for (uint32_t i = 0; i < nest->exits.count; i++) {
    basic_block block = arrival_of(nest->exits.at[i])->dest;
    if (!usual_p(i))
      pm_map_set(arena, &joined, pm_key(block), 1);
    if (!usual_p(i) || pm_map_get(&places, pm_key(block)))
      continue;
    pm_map_set(arena, &places, pm_key(block), 1);
    PM_EACH_PHI(at, block)
      add_joined(at.phi());
  }
  for (uint32_t i = 0, number = 0; places.count > 1 && i < nest->exits.count; i++)
    if (usual_p(i))
      add("exit", exits[i], pm_build_const(&lowerer->builder, PM_TYPE(PM_INT, 4), number++));
  variables += places.count > 1;
}

/* After a directive's loop, GCC compares the counter to see which thread made the last iteration.
 */
bool result_finder::counts_p(gimple *user) const {
  basic_block block = gimple_bb(user);
  bool generated = lowerer->builder.nest->loops.at[0].directive && is_a<gcond *>(user);
  return block && !is_gimple_debug(user) && !generated &&
         !flow_bb_inside_loop_p(nest->loop, block) && !pm_map_get(&joined, pm_key(user)) &&
         !pm_map_get(&joined, pm_key(block));
}

void result_finder::add_if_used(tree name) {
  if (!name || TREE_CODE(name) != SSA_NAME)
    return;
  imm_use_iterator uses;
  use_operand_p use;
  gimple *user = nullptr;
  FOR_EACH_IMM_USE_FAST(use, uses, name)
    user = counts_p(USE_STMT(use)) ? USE_STMT(use) : user;
  if (!user)
    return;
  const char *own = pm_counter_source_name(arena, name);
  tree copy = is_a<gphi *>(user)             ? gimple_phi_result(user)
              : gimple_assign_single_p(user) ? gimple_assign_lhs(user)
                                             : NULL_TREE;
  copy = copy && TREE_CODE(copy) == COMPONENT_REF ? TREE_OPERAND(copy, 1) : copy;
  add(own || !copy ? own : pm_counter_source_name(arena, copy), 0, lowerer->value(name));
  variables++;
}

void result_finder::find_used() {
  pm_any_block_p(nest, [&](basic_block block) {
    PM_EACH_PHI(at, block)
      add_if_used(gimple_phi_result(at.phi()));
    PM_EACH_STATEMENT(at, block)
      add_if_used(gimple_get_lhs(gsi_stmt(at)));
    return false;
  });
}

void result_finder::add_if_missing(const char *name, tree value) {
  if (!name || has_result_p(lowerer->builder.nest, name))
    return;
  add(name, 0, lowerer->value(value));
  variables++;
}

/* Adds VALUE for each variable in whose place COPY is used after the nest. */
void result_finder::add_merged(tree copy, tree value) {
  imm_use_iterator uses;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST(use, uses, copy) {
    gimple *user = USE_STMT(use);
    if (counts_p(user) && !is_a<gphi *>(user))
      add_if_missing(pm_lasting_name(nest, user), value);
    else if (counts_p(user) && copy == value)
      add_merged(gimple_phi_result(user), value);
  }
}

/* Adds the variables that the source uses afterwards, though GCC has merged them with others. */
void result_finder::find_merged() {
  PM_EACH_PHI(at, nest->loop->header)
    for (tree value : {gimple_phi_result(at.phi()), pm_next_value(at.phi())})
      if (value && !virtual_operand_p(value))
        add_merged(value, value);
}

/* Likewise the counters whose last values GCC has worked out. */
void result_finder::find_folded(const pm_body *body) {
  PM_EACH_PHI(at, body->loop->header)
    if (tree value = pm_lasting_value(body, at.phi()))
      add_if_missing(pm_counter_source_name(arena, gimple_phi_result(at.phi())), value);
  PM_EACH(step, body->steps)
    if (step->inner)
      find_folded(step->inner);
}

/* Whether the loop of BODY tests only after its work. */
bool tests_last_p(const pm_body *body) {
  const class loop *loop = body->loop;
  PM_EACH(e, body->exits)
    if (loop->latch &&
        ((*e)->src == loop->latch || (empty_p(loop->latch) && find_edge((*e)->src, loop->latch))))
      return true;
  return false;
}

/* Returns the edge from the test that leads straight to LOOP, or NULL. */
edge way_in(const class loop *loop) {
  edge way = nullptr;
  for (edge e : loop->header->preds) {
    if (flow_bb_inside_loop_p(loop, e->src))
      continue;
    if (way)
      return nullptr;
    way = e;
  }
  for (int i = 0; way && i < max_blocks_followed && single_succ_p(way->src); i++)
    way = single_pred_p(way->src) ? single_pred_edge(way->src) : nullptr;
  bool tested = way && way->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE);
  return tested && way->src->loop_father == loop_outer(loop) ? way : nullptr;
}

} // namespace

void pm_record_results(pm_arena *arena, pm_lowerer *lowerer, const pm_body *body,
                       const pm_ref *exits) {
  result_finder finder(arena, lowerer, body, exits);
  finder.find_joined();
  finder.find_used();
  if (body->exits.count == 1) {
    finder.find_folded(body);
    finder.find_merged();
  }
  pm_nest *nest = lowerer->builder.nest;
  if (const pm_region *region = flag_openmp ? pm_role_of(body).region : nullptr)
    PM_EACH(name, region->lasting)
      nest->loops.at[0].flags |= has_result_p(nest, *name) ? 0 : PM_LOOP_HIDES_RESULT;
}

void pm_record_entry_test(pm_lowerer *lowerer, const pm_body *body) {
  pm_nest *nest = lowerer->builder.nest;
  edge way = nest->loops.at[0].directive || !tests_last_p(body) ? nullptr : way_in(body->loop);
  gimple *last = way ? gsi_stmt(gsi_last_nondebug_bb(way->src)) : nullptr;
  gcond *test = last ? dyn_cast<gcond *>(last) : nullptr;
  if (!test || !INTEGRAL_TYPE_P(TREE_TYPE(gimple_cond_lhs(test))))
    return;
  uint32_t known = nest->nodes.count;
  pm_ref holds =
      lowerer->comparison(gimple_cond_code(test), gimple_cond_lhs(test), gimple_cond_rhs(test));
  /* A test of other values is no part of the loop. */
  for (pm_ref ref = known; ref < nest->nodes.count; ref++)
    if (nest->nodes.at[ref].op == PM_OP_SYMBOL)
      return;
  nest->entered = way->flags & EDGE_TRUE_VALUE ? holds : pm_build_not(&lowerer->builder, holds);
}
