/* Takes the facts of the current function's loops from GIMPLE, after inlining and before any loop
   is transformed.  Control flow becomes predicates.  The steps of a body are lowered in order; each
   edge has the predicate under which it is taken, each step the disjunction of its edges', and a
   PHI where ways join selects among its arguments by them.  An edge out of the loop is an EXIT
   node. */
#include "gcc/gimple/snapshot.h"

#include "gcc/common/names.h"
#include "gcc/gimple/written.h"
#include "gcc/gimple/regions.h"
#include "gcc/common/state.h"

extern "C" {
#include "ir/editions.h"
}

namespace {

/* A loop with more statements is skipped; its inner loops become nests of their own. */
const uint32_t max_innermost_statements = 10000;
const uint32_t max_outer_statements = 5000;
const uint32_t max_nest_loops = 200;
const int max_switch_cases = 16;
const int max_blocks_to_abort = 4;

/* Whether E leads straight to a call that does not return. */
bool aborts_p(edge e) {
  basic_block block = e->dest;
  for (int i = 0; i < max_blocks_to_abort && block != EXIT_BLOCK_PTR_FOR_FN(cfun); i++) {
    basic_block next = nullptr;
    for (edge on : block->succs)
      if (pm_ordinary_edge_p(on)) {
        if (next)
          return false;
        next = on->dest;
      }
    if (!next)
      return true;
    block = next;
  }
  return false;
}

/* Returns the average number of passes through the header per entry, or NaN. */
double measured_passes(const pm_body *body) {
  basic_block header = body->loop->header;
  if (profile_status_for_fn(cfun) != PROFILE_READ || !header->count.ipa().nonzero_p())
    return NAN;
  double entries = 0;
  for (edge e : header->preds)
    if (!flow_bb_inside_loop_p(body->loop, e->src) && e->count().ipa().nonzero_p())
      entries += e->count().ipa().to_gcov_type();
  return entries > 0 ? header->count.ipa().to_gcov_type() / entries : NAN;
}

/* GCC marks DO CONCURRENT as it does `ivdep`, but counts it down in a variable of its own. */
bool concurrent_p(const class loop *loop) {
  bool counts_down = false;
  if (loop->safelen == INT_MAX && pm_fortran_p())
    PM_EACH_PHI(at, loop->header)
      if (tree name = SSA_NAME_IDENTIFIER(gimple_phi_result(at.phi())))
        counts_down |= pm_starts_with(IDENTIFIER_POINTER(name), "count.");
  return counts_down;
}

/* Whether BODY was a recursion: all of it is in one function, which was written without loops.  A
   loop whose test alone comes from such a function is not. */
bool recursion_p(const pm_body *body, const gimple *anchor) {
  tree home = pm_inlined_scope(anchor);
  return pm_written_without_loops_p(anchor) && !pm_any_block_p(body, [&](basic_block block) {
           PM_EACH_STATEMENT(at, block) {
             tree scope = pm_inlined_scope(gsi_stmt(at));
             while (scope && scope != home)
               scope = pm_caller_scope(scope);
             if (scope != home && gimple_block(gsi_stmt(at)) && !is_gimple_debug(gsi_stmt(at)))
               return true;
           }
           return false;
         });
}

/* Files BODY as loop INDEX of the newest nest, and returns 1 + its number as a source loop. */
uint32_t add_source(const pm_body *body, uint32_t index, uint32_t parent) {
  pm_arena *arena = &pm_state.arena;
  pm_nest &nest = pm_state.facts.nests.at[pm_state.facts.nests.count - 1];
  pm_loop &loop = nest.loops.at[index];
  pm_loop_role role = pm_role_of(body);
  gimple *anchor = role.flags ? nullptr : pm_loop_test(body);
  if (!anchor)
    anchor = pm_first_statement(body);
  location_t location = role.region ? role.region->location
                        : anchor    ? gimple_location(anchor)
                                    : UNKNOWN_LOCATION;
  /* A directive's body may start with a statement from a function that is inlined there. */
  tree scope = anchor ? pm_inlined_scope(anchor) : NULL_TREE;
  if (role.region)
    scope = pm_scope_of_region(scope, role.region);
  location = pm_find_place(arena, location, scope, &loop.place);
  if (const char *parent_name = anchor ? pm_outlined_from(anchor) : nullptr) {
    auto &frames = loop.place.inlined_into;
    (frames.count ? frames.at[frames.count - 1].function : loop.place.function) = parent_name;
  }
  loop.flags |= role.flags | (body->irreducible ? PM_LOOP_IRREDUCIBLE : 0) |
                (profile_status_for_fn(cfun) == PROFILE_READ ? PM_LOOP_PROFILED : 0) |
                (body->loop->safelen > 1 ? PM_LOOP_SIMD : 0) |
                (concurrent_p(body->loop) ? PM_LOOP_CONCURRENT : 0);
  /* The user did not write a recursion that GCC made into a loop, nor a Fortran finaliser. */
  if (nest.fortran && pm_starts_with(loop.place.function, "__"))
    loop.flags |= PM_LOOP_SYNTHETIC;
  else if (!role.flags && anchor && recursion_p(body, anchor))
    loop.flags |= PM_LOOP_SYNTHETIC | PM_LOOP_RECURS;
  if (const pm_region *region = role.region             ? role.region
                                : anchor && !role.flags ? pm_construct_of(anchor)
                                                        : nullptr) {
    loop.directive = region->directive;
    loop.counters = region->counters;
    loop.chunk = region->chunk;
    loop.flags |= region->flags;
    nest.mappings = nest.mappings.count ? nest.mappings : region->mappings;
    nest.launch_line = region->launch_line;
  }
  pm_source_loop *source = PM_PUSH(arena, pm_state.sources);
  source->nest = pm_state.facts.nests.count - 1;
  source->index = index;
  source->parent = parent;
  source->location = location;
  return pm_state.sources.count;
}

class nest_reader {
public:
  nest_reader(pm_nest *nest, class loop *root, pm_variable_uses *variables)
      : arena(&pm_state.arena), lowerer(arena, nest, root, variables), builder(&lowerer.builder) {}
  void read(const pm_body *body);

private:
  pm_ref first_value(gphi *phi, const pm_body *body);
  void read_loop(const pm_body *body, uint32_t depth, uint32_t parent);
  bool taken_p(edge e) const {
    return pm_map_get(&predicates, pm_key(e));
  }
  pm_ref predicate(edge e) const {
    return pm_map_get(&predicates, pm_key(e)) - 1;
  }
  void set_predicate(edge e, pm_ref ref) {
    pm_map_set(arena, &predicates, pm_key(e), ref + 1);
  }
  pm_ref joined_value(gphi *phi, const pm_body *within, bool inside);
  pm_ref enter(const pm_step *step);
  pm_ref case_condition(gswitch *choice, edge e);
  pm_ref edge_condition(edge e);
  void leave(const pm_body *body, edge e, pm_ref condition);
  void read_block(const pm_body *body, const pm_step *step, uint32_t source);
  void read_inner(const pm_body *body, const pm_step *step, uint32_t depth, uint32_t source);

  pm_arena *arena;
  pm_lowerer lowerer;
  pm_builder *builder;
  pm_map predicates = {}; /* edge -> 1 + predicate */
  pm_map conditions = {}; /* block -> the value of its test */
};

/* Selects among the arguments of PHI on the edges from INSIDE the loop WITHIN, or from outside
   it; on all edges if there is no loop. */
pm_ref nest_reader::joined_value(gphi *phi, const pm_body *within, bool inside) {
  tree type = TREE_TYPE(gimple_phi_result(phi));
  pm_ref joined = 0;
  for (unsigned i = gimple_phi_num_args(phi); i-- > 0;) {
    edge e = gimple_phi_arg_edge(phi, i);
    if (!taken_p(e) || (within && flow_bb_inside_loop_p(within->loop, e->src) != inside))
      continue;
    pm_ref argument = lowerer.value(gimple_phi_arg_def(phi, i));
    /* The ways in which a variable is held tell the counters of a collapsed loop apart. */
    bool idle = joined == argument && lowerer.node(argument).op != PM_OP_PHI;
    joined = joined && !idle && predicate(e)
                 ? lowerer.operation(PM_OP_SELECT, type, predicate(e), argument, joined)
                 : argument;
  }
  return joined ? joined : lowerer.value(gimple_phi_result(phi));
}

/* Sets the guard for STEP, and returns its predicate. */
pm_ref nest_reader::enter(const pm_step *step) {
  builder->guard = 0;
  if (step->always)
    return 0;
  bool any = false;
  pm_ref condition = 0;
  for (edge e : step->block->preds)
    if (taken_p(e)) {
      condition = any ? pm_build_or(builder, condition, predicate(e)) : predicate(e);
      any = true;
    }
  condition = any ? condition : pm_build_not(builder, 0);
  if (!condition)
    return 0;
  if (lowerer.node(condition).op == PM_OP_GUARD)
    return builder->guard = condition;
  pm_node guard = pm_node_of(PM_OP_GUARD, PM_BOOL_TYPE, condition);
  guard.weight = step->weight;
  return builder->guard = pm_build_inside(builder, &guard);
}

pm_ref nest_reader::case_condition(gswitch *choice, edge e) {
  tree index = gimple_switch_index(choice);
  if (gimple_switch_num_labels(choice) > max_switch_cases)
    return lowerer.other("case", boolean_type_node, lowerer.value(index));
  bool by_default = gimple_switch_default_bb(cfun, choice) == e->dest;
  pm_ref any = 0;
  for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
    tree label = gimple_switch_label(choice, i);
    if ((gimple_switch_label_bb(cfun, choice, i) == e->dest) == by_default)
      continue;
    pm_ref match = CASE_HIGH(label)
                       ? pm_build_and(builder, lowerer.comparison(GE_EXPR, index, CASE_LOW(label)),
                                      lowerer.comparison(LE_EXPR, index, CASE_HIGH(label)))
                       : lowerer.comparison(EQ_EXPR, index, CASE_LOW(label));
    any = any ? pm_build_or(builder, any, match) : match;
  }
  return by_default && any ? pm_build_not(builder, any) : any;
}

/* Returns the condition under which E is taken from its block; 0 if always. */
pm_ref nest_reader::edge_condition(edge e) {
  gimple *last = gsi_stmt(gsi_last_nondebug_bb(e->src));
  if (gcond *test = last ? dyn_cast<gcond *>(last) : nullptr) {
    pm_ref condition = pm_map_get(&conditions, pm_key(e->src));
    if (!condition)
      condition =
          lowerer.comparison(gimple_cond_code(test), gimple_cond_lhs(test), gimple_cond_rhs(test));
    pm_map_set(arena, &conditions, pm_key(e->src), condition);
    return e->flags & EDGE_TRUE_VALUE ? condition : pm_build_not(builder, condition);
  }
  if (gswitch *choice = last ? dyn_cast<gswitch *>(last) : nullptr)
    return case_condition(choice, e);
  bool jumps = last && (gimple_code(last) == GIMPLE_GOTO || gimple_code(last) == GIMPLE_ASM ||
                        gimple_code(last) == GIMPLE_EH_DISPATCH);
  return jumps && EDGE_COUNT(e->src->succs) > 1 ? lowerer.other("jump", boolean_type_node) : 0;
}

void nest_reader::leave(const pm_body *body, edge e, pm_ref condition) {
  condition = condition ? condition : pm_build_const(builder, PM_BOOL_TYPE, 1);
  pm_node exit = pm_node_of(PM_OP_EXIT, PM_BOOL_TYPE, condition);
  if (body->exits.count > 1 && aborts_p(e))
    PM_EACH(other, body->exits)
      if (!aborts_p(*other)) {
        exit.flags = PM_NODE_COLD;
        break;
      }
  pm_ref guard = builder->guard;
  builder->guard = 0;
  set_predicate(e, pm_build_inside(builder, &exit));
  builder->guard = guard;
}

void nest_reader::read_block(const pm_body *body, const pm_step *step, uint32_t source) {
  basic_block block = step->block;
  pm_ref reached = enter(step);
  if (reached && !lowerer.node(reached).statement)
    builder->nest->nodes.at[reached].statement = pm_state.statements.of_block(block);
  if (block != body->loop->header)
    PM_EACH_PHI(at, block)
      lowerer.define(gimple_phi_result(at.phi()), joined_value(at.phi(), nullptr, false));
  PM_EACH_STATEMENT(at, block) {
    lowerer.statement(gsi_stmt(at));
    pm_state.source_at.note(arena, gimple_location(gsi_stmt(at)), source);
    if (gimple_store_p(gsi_stmt(at)))
      pm_state.stores_at.note(arena, gimple_location(gsi_stmt(at)), source);
  }
  unsigned staying = 0;
  for (edge e : block->succs)
    staying += pm_ordinary_edge_p(e) && flow_bb_inside_loop_p(body->loop, e->dest);
  for (edge e : block->succs) {
    if (!pm_ordinary_edge_p(e))
      continue;
    if (!flow_bb_inside_loop_p(body->loop, e->dest))
      leave(body, e, pm_build_and(builder, reached, edge_condition(e)));
    else
      set_predicate(e, staying == 1 ? reached : pm_build_and(builder, reached, edge_condition(e)));
  }
}

void nest_reader::read_inner(const pm_body *body, const pm_step *step, uint32_t depth,
                             uint32_t source) {
  pm_ref reached = enter(step);
  read_loop(step->inner, depth + 1, source);
  unsigned staying = 0;
  PM_EACH(e, step->inner->exits)
    staying += flow_bb_inside_loop_p(body->loop, (*e)->dest);
  PM_EACH(e, step->inner->exits)
    if (!flow_bb_inside_loop_p(body->loop, (*e)->dest))
      leave(body, *e, predicate(*e));
    else if (staying == 1)
      set_predicate(*e, reached);
}

/* Each thread starts a reduction from nothing, and GCC adds the variable's own value later.  For
   the lone thread of the facts, that is the same as to start from it. */
pm_ref nest_reader::first_value(gphi *phi, const pm_body *body) {
  pm_ref first = lowerer.entry_value(phi);
  const pm_region *region =
      flag_openmp && lowerer.node(first).op == PM_OP_CONST ? pm_role_of(body).region : nullptr;
  const char *name = region ? pm_counter_source_name(arena, gimple_phi_result(phi)) : nullptr;
  return name && pm_find_name(region->reduced.at, region->reduced.count, name) >= 0
             ? lowerer.shared_value(name, TREE_TYPE(gimple_phi_result(phi)),
                                    region->directive && strstr(region->directive, "teams"))
             : first;
}

void nest_reader::read_loop(const pm_body *body, uint32_t depth, uint32_t parent) {
  basic_block header = body->loop->header;
  pm_indices phis = {};
  PM_EACH_PHI(at, header)
    *PM_PUSH(arena, phis) =
        depth ? joined_value(at.phi(), body, false) : first_value(at.phi(), body);
  uint32_t index = pm_build_open_loop(builder, depth);
  uint32_t source = add_source(body, index, parent);
  pm_copy &copy = pm_copy_of(body->loop->num);
  copy.source = source;
  copy.factor = 1;

  uint32_t *phi = phis.at;
  PM_EACH_PHI(at, header) {
    tree result = gimple_phi_result(at.phi());
    *phi = lowerer.operation(PM_OP_PHI, TREE_TYPE(result), *phi);
    builder->nest->nodes.at[*phi].name = pm_counter_source_name(arena, result);
    lowerer.define(result, *phi++);
  }
  PM_EACH(step, body->steps)
    if (step->inner)
      read_inner(body, step, depth, source);
    else
      read_block(body, step, source);
  builder->guard = 0;
  phi = phis.at;
  PM_EACH_PHI(at, header) {
    pm_ref next = joined_value(at.phi(), body, true);
    builder->nest->nodes.at[*phi++].b = next;
  }
  pm_build_close_loop(builder, index);
  builder->nest->loops.at[index].profile_passes = measured_passes(body);
  pm_count_flops(arena, body, &builder->nest->loops.at[index]);
}

void nest_reader::read(const pm_body *body) {
  tree inside = NULL_TREE; /* some state of memory */
  pm_any_statement_p(body, [&](gimple *statement) { return inside = gimple_vuse(statement); });
  lowerer.entry_memory = pm_entry_state(body->loop, inside);
  read_loop(body, 0, 0);
  pm_indices exits = {};
  PM_EACH(e, body->exits)
    *PM_PUSH(arena, exits) = predicate(*e);
  pm_record_results(arena, &lowerer, body, exits.at);
  pm_record_entry_test(&lowerer, body);
  builder->nest->surveyed = true;
  PM_EACH(node, builder->nest->nodes)
    if (flag_wrapv && PM_TYPE_KIND(node->type) == PM_INT && node->op >= PM_OP_PHI)
      node->flags |= PM_NODE_WRAPS;
  lowerer.finish();
}

const char *why_too_large(const pm_body *body) {
  uint32_t most = body->loops > 1 ? max_outer_statements : max_innermost_statements;
  if (body->height > PM_MAX_DEPTH)
    return pm_format(&pm_state.arena, "it is more than %d loops deep", PM_MAX_DEPTH);
  if (body->loops > max_nest_loops)
    return pm_format(&pm_state.arena, "it holds more than %u loops", max_nest_loops);
  uint32_t count = 0;
  if (pm_any_statement_p(body, [&](gimple *) { return ++count > most; }))
    return pm_format(&pm_state.arena, "it holds more than %u statements", most);
  return nullptr;
}

void read_nest(const pm_body *body, pm_variable_uses *variables) {
  pm_nest *nest = PM_PUSH(&pm_state.arena, pm_state.facts.nests);
  nest->fortran = pm_fortran_p();
  nest->skipped = why_too_large(body);
  if (nest->skipped) {
    *PM_PUSH(&pm_state.arena, nest->loops) = {};
    nest->loops.at[0].flags = body->loops > 1 ? PM_LOOP_DETACHED : 0;
    add_source(body, 0, 0);
    PM_EACH(step, body->steps)
      if (step->inner)
        read_nest(step->inner, variables);
    return;
  }
  nest_reader(nest, body->loop, variables).read(body);
  if (nest->nodes.count > PM_MAX_NODES) {
    nest->skipped = pm_format(&pm_state.arena, "it holds more than %d operations", PM_MAX_NODES);
    nest->nodes = {};
    nest->results = {};
    nest->contents = {};
    nest->entered = 0;
  }
}

} // namespace

void pm_take_snapshot() {
  pm_state.loop_free = current_loops && !current_loops->tree_root->inner ? cfun : nullptr;
  if (!current_loops || !current_loops->tree_root->inner || !gimple_in_ssa_p(cfun))
    return;
  const pm_body *last = nullptr;
  pm_variable_uses variables = {&pm_state.arena, {}, {}};
  PM_EACH_BLOCK(block)
    if (block->loop_father && block->loop_father->header == block &&
        loop_depth(block->loop_father) == 1) {
      const pm_body *body = pm_order_body(&pm_state.arena, block->loop_father);
      uint32_t first = pm_state.facts.nests.count;
      read_nest(body, &variables);
      if (last && pm_adjoins_p(last, body))
        pm_state.facts.nests.at[first].loops.at[0].flags |= PM_LOOP_ADJOINS;
      last = pm_state.facts.nests.count == first + 1 ? body : nullptr;
    }
  pm_number_editions(&pm_state.arena, &pm_state.facts);
  pm_copy_of(number_of_loops(cfun) - 1);
  pm_state.fn = pm_state.sources.count ? cfun : nullptr;
}
