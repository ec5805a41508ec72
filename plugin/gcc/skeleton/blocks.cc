/* The blocks and loops of a skeleton.  A search from the entry, along the edges that no exception
   takes, gives the reverse postorder.  Each loop is then drawn together at its header, which keeps
   every edge that led forwards doing so. */
#include "gcc/skeleton/sketcher.h"

#include "gcc/common/names.h"

namespace {

gimple *last_of(basic_block block) {
  return block->index < NUM_FIXED_BLOCKS ? nullptr : gsi_stmt(gsi_last_nondebug_bb(block));
}

/* An abnormal edge from a call is that of a longjmp or a non-local goto. */
bool way_p(const_edge e) {
  if (!(e->flags & (EDGE_EH | EDGE_FAKE | EDGE_ABNORMAL)))
    return e->dest->index != EXIT_BLOCK;
  const gimple *last = e->flags & (EDGE_EH | EDGE_FAKE) ? nullptr : last_of(e->src);
  return last && gimple_code(last) == GIMPLE_GOTO;
}

/* Returns the share of the edges from its block that E has; NaN if GCC has no idea. */
double probability_of(const_edge e) {
  return e->probability.initialized_p()
             ? double(e->probability.to_reg_br_prob_base()) / REG_BR_PROB_BASE
             : NAN;
}

void normalise(pm_basic_block *block) {
  double total = 0;
  PM_EACH(way, block->ways)
    total += way->probability;
  PM_EACH(way, block->ways)
    way->probability = total > 0 ? way->probability / total : 1.0 / block->ways.count;
}

bool header_p(const_basic_block block) {
  return block->loop_father->header == block && block->loop_father->num;
}

/* Returns the blocks that the entry leads to, in postorder.  SEEN is by their indices. */
uint32_t search(pm_arena *arena, basic_block *found, uint32_t *seen) {
  struct frame {
    basic_block block;
    unsigned left;
  };
  frame *stack =
      static_cast<frame *>(pm_reserve(arena, n_basic_blocks_for_fn(cfun), sizeof(frame)));
  uint32_t depth = 0, count = 0;
  stack[depth++] = {ENTRY_BLOCK_PTR_FOR_FN(cfun), 1};
  while (depth) {
    frame &top = stack[depth - 1];
    if (!top.left) {
      found[count++] = stack[--depth].block;
      continue;
    }
    /* Taking the last edge first puts the first edge's blocks first. */
    edge e = EDGE_SUCC(top.block, --top.left);
    if (!seen[e->dest->index] && way_p(e)) {
      seen[e->dest->index] = 1;
      stack[depth++] = {e->dest, EDGE_COUNT(e->dest->succs)};
    }
  }
  return count;
}

} // namespace

const char *pm_sketcher::order_blocks() {
  positions = PM_NEW(arena, uint32_t, last_basic_block_for_fn(cfun));
  basic_block *found = PM_NEW(arena, basic_block, n_basic_blocks_for_fn(cfun));
  uint32_t count = search(arena, found, positions);
  /* The entry has no statements, so the next block can stand for it unless that starts a loop. */
  count -= count > 1 && single_pred_p(found[count - 2]) && !header_p(found[count - 2]) &&
           gimple_seq_empty_p(phi_nodes(found[count - 2]));
  uint32_t *sizes = PM_NEW(arena, uint32_t, number_of_loops(cfun));
  for (uint32_t i = 0; i < count; i++) {
    const class loop *loop = found[i]->loop_father;
    sizes[loop->num]++;
    if (header_p(found[i]))
      sizes[loop_outer(loop)->num] += sizes[loop->num];
  }
  /* Until a loop is full, its end is its next free place. */
  loop_ends = PM_NEW(arena, uint32_t, number_of_loops(cfun));
  order = {PM_NEW(arena, basic_block, count), count, count};
  for (uint32_t i = count; i-- > 0;) {
    const class loop *loop = found[i]->loop_father;
    if (header_p(found[i])) {
      if (loop_depth(loop) > PM_MAX_CYCLE_DEPTH)
        return pm_format(arena, "it is more than %d loops deep", PM_MAX_CYCLE_DEPTH);
      loop_ends[loop->num] = loop_ends[loop_outer(loop)->num];
      loop_ends[loop_outer(loop)->num] += sizes[loop->num];
    }
    if ((loop->num && !loop_ends[loop->num]) || loop_ends[loop->num] >= count)
      return "a loop of it has several entries";
    order.at[loop_ends[loop->num]] = found[i];
    positions[found[i]->index] = ++loop_ends[loop->num];
  }
  return nullptr;
}

/* The cases that lead to one block share the probability of its edge. */
void pm_sketcher::read_switch(gswitch *choice, pm_basic_block *made) {
  unsigned count = gimple_switch_num_labels(choice);
  pm_map cases = {};
  for (unsigned i = 1; i <= count; i++) {
    tree label = gimple_switch_label(choice, i % count); /* the default is the first */
    pm_way way = {positions[label_to_block(cfun, CASE_LABEL(label))->index] - 1, 0, 0, 0};
    if (i < count) {
      way.low = TREE_INT_CST_LOW(CASE_LOW(label));
      way.high = CASE_HIGH(label) ? TREE_INT_CST_LOW(CASE_HIGH(label)) : way.low;
    }
    *PM_PUSH(arena, made->ways) = way;
    pm_map_set(arena, &cases, way.to, pm_map_get(&cases, way.to) + 1);
  }
  PM_EACH(way, made->ways)
    way->probability = probability_of(find_edge(gimple_bb(choice), order.at[way->to])) /
                       pm_map_get(&cases, way->to);
  made->test = value(gimple_switch_index(choice));
}

void pm_sketcher::read_ways(basic_block block, gimple *last, pm_basic_block *made) {
  if (greturn *leave = last ? dyn_cast<greturn *>(last) : nullptr) {
    tree result = gimple_return_retval(leave);
    made->returns = true;
    made->test = result ? value(result) : 0;
    return;
  }
  uint32_t room = EDGE_COUNT(block->succs);
  made->ways = {static_cast<pm_way *>(pm_reserve(arena, room, sizeof(pm_way))), 0, room};
  gcond *test = last ? dyn_cast<gcond *>(last) : nullptr;
  if (gswitch *choice = last ? dyn_cast<gswitch *>(last) : nullptr) {
    read_switch(choice, made);
  } else {
    for (edge e : block->succs)
      if (way_p(e))
        made->ways.at[made->ways.count++] = {positions[e->dest->index] - 1, 0, 0,
                                             probability_of(e)};
      else
        made->returns |= e->dest->index == EXIT_BLOCK && !(e->flags & EDGE_FAKE) && room == 1;
  }
  normalise(made);
  if (made->ways.count < 2) {
    made->test = 0;
    return;
  }
  made->id = identifier.branch_id(last, made->scope);
  if (!test) {
    for (uint32_t i = 0; !made->test && i + 1 < made->ways.count; i++)
      made->ways.at[i].low = made->ways.at[i].high = i;
    made->test = made->test ? made->test : add(PM_OP_OTHER, type_of(integer_type_node));
    return;
  }
  tree_code code = gimple_cond_code(test);
  tree left = gimple_cond_lhs(test), right = gimple_cond_rhs(test);
  bool plain = (code == NE_EXPR || code == EQ_EXPR) && TREE_CODE(left) == SSA_NAME &&
               PM_TYPE_KIND(at(values[SSA_NAME_VERSION(left)]).type) == PM_BOOL &&
               integer_zerop(right);
  made->test = plain ? value(left) : comparison(code, left, right, PM_BOOL_TYPE);
  if (bool(EDGE_SUCC(block, 0)->flags & EDGE_TRUE_VALUE) != (plain && code == EQ_EXPR))
    std::swap(made->ways.at[0], made->ways.at[1]);
}

void pm_sketcher::read_block(basic_block block, pm_basic_block *made) {
  gimple *last = nullptr, *located = nullptr;
  made->first = ranks.count;
  scope = 0;
  if (block->index != ENTRY_BLOCK) {
    /* A statement without a scope has that of the one before it, or else of the first with one. */
    PM_EACH_STATEMENT(at, block)
      if (tree within = gimple_block(gsi_stmt(at))) {
        scope = locator.spot_of(within).scope;
        break;
      }
    PM_EACH_PHI(at, block) {
      tree result = gimple_phi_result(at.phi());
      define(result, add(PM_OP_PHI, type_of(TREE_TYPE(result))));
    }
    PM_EACH_STATEMENT(at, block) {
      last = gsi_stmt(at);
      if (gimple_code(last) == GIMPLE_LABEL || gimple_code(last) == GIMPLE_PREDICT ||
          gimple_code(last) == GIMPLE_NOP || gimple_clobber_p(last))
        continue;
      if (tree within = gimple_block(last))
        scope = locator.spot_of(within).scope;
      located = pm_located_p(gimple_location(last)) ? last : located;
      statement(last);
    }
  }
  made->line = located ? locator.line_of(located) : 0;
  made->scope = made->line ? locator.spot_of(gimple_block(located)).scope : 0;
  read_ways(block, last, made);
  made->end = ranks.count;
}

void pm_sketcher::read_phi_arguments(basic_block block) {
  PM_EACH_PHI(each, block) {
    uint32_t room = 2 * EDGE_COUNT(block->preds);
    pm_indices pairs = {static_cast<uint32_t *>(pm_reserve(arena, room, sizeof(uint32_t))), 0,
                        room};
    for (edge e : block->preds)
      if (positions[e->src->index] && way_p(e)) {
        pairs.at[pairs.count++] = positions[e->src->index] - 1;
        pairs.at[pairs.count++] = hoisted_value(PHI_ARG_DEF_FROM_EDGE(each.phi(), e));
      }
    at(values[SSA_NAME_VERSION(gimple_phi_result(each.phi()))]).operands = pairs;
  }
}

/* A loop goes by the test that leaves it in its outermost scope, and is first there; without one,
   by any such block. */
void pm_sketcher::add_cycle(class loop *loop) {
  pm_cycle cycle = {positions[loop->header->index] - 1, loop_ends[loop->num], 0, 0, 0, 0, 0};
  uint64_t best = UINT64_MAX;
  const gimple *test = nullptr;
  for (uint32_t i = cycle.first; i < cycle.end; i++) {
    const pm_basic_block &block = skeleton->blocks.at[i];
    bool leaves = false;
    PM_EACH(way, block.ways)
      leaves |= way->to < cycle.first || way->to >= cycle.end;
    leaves = leaves && order.at[i]->loop_father == loop &&
             pm_located_p(gimple_location(last_of(order.at[i])));
    uint64_t own = uint64_t(!leaves) << 63 | uint64_t(block.scope) << 32 | block.line;
    if (block.line && own < best) {
      best = own;
      test = leaves ? last_of(order.at[i]) : nullptr;
      cycle.scope = block.scope;
      cycle.line = block.line;
    }
  }
  cycle.id = identifier.loop_id(test, cycle.scope);
  *PM_PUSH(arena, skeleton->cycles) = cycle;
  *PM_PUSH(arena, loop_numbers) = loop->num;
}

uint32_t *pm_sketcher::sort_statements() {
  uint32_t count = ranks.count, next[IN_PLACE + 1] = {};
  for (uint32_t i = 0; i < count; i++)
    next[ranks.at[i]]++;
  uint32_t leaves = next[LEAF];
  next[IN_PLACE] = leaves + next[HOISTED];
  next[HOISTED] = leaves;
  next[LEAF] = 0;
  uint32_t *moved = static_cast<uint32_t *>(pm_reserve(arena, count, sizeof *moved));
  uint32_t i = 0, first = leaves;
  PM_EACH(block, skeleton->blocks) {
    for (; i < block->end; i++)
      moved[i] = next[ranks.at[i]]++;
    block->first = first;
    block->end = first = next[IN_PLACE];
    block->test = moved[block->test];
  }
  for (; i < count; i++)
    moved[i] = next[ranks.at[i]]++;
  pm_statement *sorted = static_cast<pm_statement *>(pm_reserve(arena, count, sizeof *sorted));
  for (i = 0; i < count; i++) {
    pm_statement &s = sorted[moved[i]] = at(i);
    s.a = moved[s.a];
    s.b = moved[s.b];
    s.c = moved[s.c];
    bool phi = s.op == PM_OP_PHI;
    for (uint32_t k = phi; k < s.operands.count; k += 1 + phi)
      s.operands.at[k] = moved[s.operands.at[k]];
  }
  skeleton->statements = {sorted, count, count};
  return moved;
}

const char *pm_sketcher::read(pm_statement_finder *finder) {
  if (!current_loops || !gimple_in_ssa_p(cfun))
    return "GCC has not put it into SSA form";
  if (const char *problem = order_blocks())
    return problem;
  values = PM_NEW(arena, uint32_t, num_ssa_names);
  uint32_t room = MIN(3 * num_ssa_names / 2 + 16, unsigned(PM_MAX_STATEMENTS));
  skeleton->statements = {
      static_cast<pm_statement *>(pm_reserve(arena, room, sizeof(pm_statement))), 0, room};
  ranks = {static_cast<uint8_t *>(pm_reserve(arena, room, 1)), 0, room};
  leaf(PM_OP_NONE, 0, 0);
  read_parameters();
  skeleton->blocks = {PM_NEW(arena, pm_basic_block, order.count), order.count, order.count};
  current_rank = IN_PLACE;
  for (uint32_t i = 0; i < order.count && ranks.count <= PM_MAX_STATEMENTS; i++)
    read_block(order.at[i], &skeleton->blocks.at[i]);
  for (uint32_t i = 1; i < order.count && ranks.count <= PM_MAX_STATEMENTS; i++) {
    read_phi_arguments(order.at[i]);
    if (header_p(order.at[i]))
      add_cycle(order.at[i]->loop_father);
  }
  if (ranks.count > PM_MAX_STATEMENTS)
    return pm_format(arena, "it holds more than %d statements", PM_MAX_STATEMENTS);
  *finder = {values, objects, effects, sort_statements(), positions};
  for (uint32_t i = 0; i < order.count; i++) { /* no position is needed any more */
    const pm_basic_block &block = skeleton->blocks.at[i];
    positions[order.at[i]->index] = block.first < block.end ? block.first : 0;
  }
  return nullptr;
}

void pm_sketcher::join_nests() {
  for (uint32_t i = 0; i < skeleton->cycles.count; i++) {
    uint32_t number = pm_copy_of(loop_numbers.at[i]).source;
    const pm_source_loop *source = number ? &pm_state.sources.at[number - 1] : nullptr;
    if (!source || pm_state.facts.nests.at[source->nest].skipped)
      continue;
    pm_cycle &cycle = skeleton->cycles.at[i];
    cycle.nest = 1 + source->nest;
    cycle.loop = source->index;
    /* The loop of a directive has no located test, and only its nest knows where it is written. */
    if (pm_facts_of(*source).directive) {
      cycle.line = pm_facts_of(*source).place.line;
      while (cycle.scope && !pm_equal(skeleton->scopes.at[cycle.scope].function,
                                      pm_facts_of(*source).place.function))
        cycle.scope = skeleton->scopes.at[cycle.scope].parent;
    }
  }
}
