/* Adds the probes of ir/probes.h to a function.

   It has just been inlined into, so the counts are those of its skeleton.  No block is split and no
   call is added within a loop, so the optimiser treats the program's own arithmetic as it would
   have.  A closed loop is one that makes no call, and so is left only by its exits.  There the flow
   tells most counts, and an innermost one counts in registers.  In

       for (i = 0; i < n; i++) a[i] += b[i];

   the only probe is the number of passes, which GCC then computes from n. */
#include "gcc/record/counting.h"

#include "attribs.h"
#include "calls.h"
#include "gimplify.h"
#include "gimplify-me.h"
#include "stringpool.h"
#include "tree-dfa.h"
#include "tree-into-ssa.h"

extern "C" {
#include "base/arrays.h"
}

namespace {

const uint32_t most_ring_bytes = 1 << 26; /* of one function */
const uint32_t most_registers = 24;       /* of one loop */
const uint32_t most_exits = 8;            /* of a loop that has any */
const int64_t object_address = 64;        /* stands for that of a variable */

struct held_word {
  tree variable;
  uint32_t word;
  bool adds_bits; /* it starts as 0, and its bits are added to the word */
};

struct loop_state {
  uint32_t cycle; /* 1 + its position in the skeleton, or 0 */
  bool closed, fixed;
  bool flat;          /* all loops within it have fixed lengths */
  class loop *keeper; /* whose registers it counts in, or NULL */
  PM_ARRAY(edge) entries, exits;
  PM_ARRAY(held_word) held;
  tree passes; /* of the present entry */
};

/* By source loop: 1 + the word of its PM_PROBE_FALLBACK, or 0. */
pm_indices fallback_words;

class counter {
public:
  explicit counter(const pm_sketch &sketch) : sketch(sketch) {}
  ~counter() {
    pm_arena_release(&arena);
  }
  void run();

private:
  loop_state &state_of(const class loop *loop) const {
    return loops[loop->num];
  }
  void survey_blocks();
  void survey_loop(class loop *loop);
  uint32_t add_probe(pm_probe_kind kind, uint32_t index, uint32_t other = 0, uint32_t size = 1);
  tree word_in(const class loop *loop, uint32_t word) const;
  tree place_for(class loop *loop, pm_probe_kind kind, uint32_t index, uint32_t other = 0);
  void log(pm_writer *out, class loop *loop, pm_probe_kind kind, uint32_t index, tree event);
  void probe_test(uint32_t position, gcond *test);
  void probe_block(uint32_t position);
  void probe_call(gcall *call);
  void probe_access(gimple *access, pm_map *seen);
  const pm_statement *worth_noting(tree name) const;
  void note_value(pm_writer *out, const class loop *loop, tree name);
  void probe_value(gimple *source, tree name);
  void probe_phi(gphi *phi);
  void probe_exits(class loop *loop);
  void probe_entries(class loop *loop);
  void probe_fallbacks(pm_writer *out);
  tree plan() const;
  void add_prologue(pm_writer *rest);

  pm_arena arena = pm_arena_scratch(&pm_unit_arena);
  pm_sketch sketch;
  loop_state *loops = nullptr;
  uint32_t *positions = nullptr; /* by index of a block: 1 + its position in the skeleton, or 0 */
  bool *calling = nullptr;       /* likewise: it may not be left as often as it is entered */
  bool makes_calls = false, has_abnormal_edges = false;
  PM_ARRAY(pm_probe) probes = {};
  uint32_t words = 0, ring_bytes = 0;
  tree context = create_tmp_reg(ptr_type_node);
  tree rings[2] = {}; /* the context, moved on to the present burst: of outcomes, of addresses */
  pm_map noted = {};  /* a loop with the name of a value */
};

/* ---- The survey ---- */

void counter::survey_blocks() {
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

void counter::survey_loop(class loop *loop) {
  loop_state &own = state_of(loop);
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

/* ---- Words ---- */

uint32_t counter::add_probe(pm_probe_kind kind, uint32_t index, uint32_t other, uint32_t size) {
  *PM_PUSH(&arena, probes) = {kind, index, words, other};
  return (words += size) - size;
}

/* GCC has found that some functions store nothing, and would move a count across their calls. */
tree counter::word_in(const class loop *loop, uint32_t word) const {
  return pm_writer::memory(
      context, word * sizeof(uint64_t), PM_WORD_POINTER,
      !state_of(loop).closed ||
          (makes_calls && flags_from_decl_or_type(current_function_decl) & (ECF_PURE | ECF_CONST)));
}

/* Returns a new probe's word, or the register that holds it while LOOP runs. */
tree counter::place_for(class loop *loop, pm_probe_kind kind, uint32_t index, uint32_t other) {
  uint32_t word = add_probe(kind, index, other);
  const class loop *keeper = state_of(loop).keeper;
  if (!keeper || state_of(keeper).held.count >= most_registers)
    return word_in(loop, word);
  tree variable = create_tmp_reg(uint64_type_node);
  *PM_PUSH(&arena, state_of(keeper).held) = {variable, word, false};
  return variable;
}

void counter::log(pm_writer *out, class loop *loop, pm_probe_kind kind, uint32_t index,
                  tree event) {
  bool addresses = kind == PM_PROBE_ADDRESSES;
  ring_bytes += PM_BURSTS * pm_burst_events(kind) * pm_event_bytes(kind);
  tree &ring = rings[addresses];
  ring = ring ? ring : create_tmp_reg(ptr_type_node);
  tree place = place_for(loop, kind, index, ring_bytes), events = out->read(place);
  tree offset = out->operate_on(BIT_AND_EXPR, events, out->number(pm_burst_events(kind) - 1));
  offset = out->operate_on(MULT_EXPR, offset, out->number(pm_event_bytes(kind)));
  tree slot =
      out->memory(out->operate(POINTER_PLUS_EXPR, ptr_type_node, ring,
                               out->operate(NOP_EXPR, sizetype, offset)),
                  -int64_t(ring_bytes), addresses ? PM_ADDRESS_POINTER : PM_OUTCOME_POINTER, false);
  out->write(slot, out->operate(NOP_EXPR, TREE_TYPE(slot), event));
  out->write(place, out->operate_on(PLUS_EXPR, events, out->number(1)));
}

/* ---- Blocks ---- */

/* A loop that is declared free of dependences must stay so. */
bool may_log_p(const class loop *loop, uint32_t ring_bytes) {
  for (; loop; loop = loop_outer(loop))
    if (loop->safelen || loop->force_vectorize)
      return false;
  return ring_bytes < most_ring_bytes;
}

void counter::probe_test(uint32_t position, gcond *test) {
  basic_block block = gimple_bb(test);
  class loop *loop = block->loop_father;
  const loop_state &around = state_of(loop);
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
  if (!only_exit && !checks && may_log_p(loop, ring_bytes) &&
      (pm_nature_of(left, loop) == PM_ERRATIC || pm_nature_of(right, loop) == PM_ERRATIC))
    log(&out, loop, PM_PROBE_OUTCOMES, position, out.operate_on(PLUS_EXPR, holds, out.number(1)));
  out.insert_before(test);
}

void counter::probe_call(gcall *call) {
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

/* Whether POINTER is some pointer plus an index. */
bool indexed_p(tree pointer) {
  const gimple *source = TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_DEF_STMT(pointer) : nullptr;
  return source && is_gimple_assign(source) &&
         gimple_assign_rhs_code(source) == POINTER_PLUS_EXPR &&
         TREE_CODE(gimple_assign_rhs2(source)) == SSA_NAME;
}

/* SEEN has the records whose members the block has already logged. */
void counter::probe_access(gimple *access, pm_map *seen) {
  class loop *loop = gimple_bb(access)->loop_father;
  bool stores = gimple_store_p(access);
  tree reference = stores ? gimple_assign_lhs(access) : gimple_assign_rhs1(access);
  uint32_t statement =
      stores ? sketch.finder.of_effect(access) : sketch.finder.of_value(gimple_assign_lhs(access));
  uint32_t op = sketch.skeleton->statements.at[statement].op;
  const class loop *keeper = state_of(loop).keeper;
  if ((op != PM_OP_LOAD && op != PM_OP_STORE) || !may_log_p(loop, ring_bytes) ||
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
  if ((!offset && !(pointer && (loop->num || indexed_p(pointer)))) ||
      !pm_map_add(&arena, seen, pm_hash_mix(key, gimple_bb(access)->index)))
    return;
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

void counter::probe_block(uint32_t position) {
  basic_block block = sketch.blocks[position];
  if (block->index < NUM_FIXED_BLOCKS)
    return;
  class loop *loop = block->loop_father;
  PM_ARRAY(gimple *) statements = {};
  PM_EACH_STATEMENT(at, block)
    *PM_PUSH(&arena, statements) = gsi_stmt(at);
  PM_EACH_PHI(at, block)
    probe_phi(at.phi());
  pm_map seen = {};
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
    else if (loads || (is_gimple_assign(statement) && gimple_store_p(statement)))
      probe_access(statement, &seen);
    if (loads || (defines && is_gimple_call(statement)))
      probe_value(statement, result);
    for (edge e : block->succs)
      if (gimple_code(statement) == GIMPLE_SWITCH && positions[e->dest->index]) {
        bool stays = flow_bb_inside_loop_p(loop, e->dest) || !loop->num;
        uint32_t to = positions[e->dest->index] - 1;
        out.update(stays ? place_for(loop, PM_PROBE_EDGE, position, to)
                         : word_in(loop, add_probe(PM_PROBE_EDGE, position, to)),
                   PLUS_EXPR, out.number(1));
        out.insert_on(e);
      }
  }
  bool uncertain = false;
  for (edge e : block->preds) /* it may come from a handler, or from further on */
    uncertain |= calling[e->src->index] ||
                 (e->src->index >= NUM_FIXED_BLOCKS && positions[e->src->index] - 1 >= position);
  if (uncertain && loop->header != block) {
    out.update(place_for(loop, PM_PROBE_RUNS, position), PLUS_EXPR, out.number(1));
    out.insert_at_start(block);
  }
  gimple *last = statements.count ? statements.at[statements.count - 1] : nullptr;
  if (calling[block->index] && last && gimple_code(last) == GIMPLE_COND) {
    out.update(place_for(loop, PM_PROBE_TESTS, position), PLUS_EXPR, out.number(1));
    out.insert_before(last);
  }
}

/* ---- Values ---- */

/* Returns the statement of NAME, if it has a name and may be a size or an array. */
const pm_statement *counter::worth_noting(tree name) const {
  const pm_statement *own = &sketch.skeleton->statements.at[sketch.finder.of_value(name)];
  tree type = TREE_TYPE(name);
  bool has_loops = sketch.skeleton->cycles.count;
  return own->name && (has_loops || makes_calls) && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) &&
                 (POINTER_TYPE_P(type) ? has_loops && own->op != PM_OP_PHI
                                       : INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) <= 64) &&
                 pm_shapes_work_p(name)
             ? own
             : nullptr;
}

void counter::note_value(pm_writer *out, const class loop *loop, tree name) {
  uint32_t statement = sketch.finder.of_value(name);
  tree value = out->as_word(name);
  out->update(word_in(loop, add_probe(PM_PROBE_ONES, statement)), BIT_IOR_EXPR, value);
  out->update(word_in(loop, add_probe(PM_PROBE_ZEROS, statement)), BIT_IOR_EXPR,
              out->operate(BIT_NOT_EXPR, uint64_type_node, value));
}

/* In a closed loop, only what stays the same is noted, and only as the loop is left. */
void counter::probe_value(gimple *source, tree name) {
  class loop *loop = gimple_bb(source)->loop_father, *outermost = nullptr;
  bool loads = !is_gimple_call(source);
  pm_writer out;
  if (!loop->num || !state_of(loop).closed) {
    if (worth_noting(name) && (!loop->num || !loads || pm_nature_of(name, loop) == PM_STEADY))
      note_value(&out, loop, name);
    out.insert_after(source);
    return;
  }
  for (class loop *around = loop;
       loads && around->num && state_of(around).closed && pm_nature_of(name, around) == PM_STEADY;
       around = loop_outer(around))
    outermost = around;
  uint32_t statement = sketch.finder.of_value(name);
  const pm_statement &own = sketch.skeleton->statements.at[statement];
  if (!outermost || !own.name || own.op != PM_OP_LOAD || !loop->latch ||
      !(INTEGRAL_TYPE_P(TREE_TYPE(name)) || POINTER_TYPE_P(TREE_TYPE(name))) ||
      TYPE_PRECISION(TREE_TYPE(name)) > 64 || state_of(outermost).exits.count > most_exits ||
      state_of(outermost).held.count >= most_registers ||
      !dominated_by_p(CDI_DOMINATORS, loop->latch, gimple_bb(source)) ||
      !pm_map_add(&arena, &noted, pm_hash_mix(pm_hash_string(own.name), outermost->num)))
    return;
  tree value = out.as_word(name);
  for (pm_probe_kind kind : {PM_PROBE_ONES, PM_PROBE_ZEROS}) {
    tree variable = create_tmp_reg(uint64_type_node);
    *PM_PUSH(&arena, state_of(outermost).held) = {variable, add_probe(kind, statement), true};
    out.write(variable,
              kind == PM_PROBE_ONES ? value : out.operate(BIT_NOT_EXPR, uint64_type_node, value));
  }
  out.insert_after(source);
}

/* A variable that a loop over options sets is noted as that loop leaves it. */
void counter::probe_phi(gphi *phi) {
  class loop *loop = gimple_bb(phi)->loop_father;
  tree name = gimple_phi_result(phi);
  pm_writer out;
  bool carried = loop->header == gimple_bb(phi);
  if (!makes_calls || (carried ? state_of(loop).closed || loop_outer(loop)->num : loop->num != 0) ||
      !worth_noting(name))
    return;
  if (!carried) {
    note_value(&out, loop, name);
    out.insert_after(phi);
  } else if (pm_nature_of(name, loop) == PM_ERRATIC) {
    PM_EACH(exit, state_of(loop).exits)
      if ((*exit)->src == loop->header || state_of(loop).exits.count == 1) {
        note_value(&out, loop, name);
        out.insert_on(*exit);
      }
  }
}

/* ---- Loops ---- */

void counter::probe_exits(class loop *loop) {
  loop_state &own = state_of(loop);
  class loop *outer = loop_outer(loop);
  uint32_t cycle = own.cycle - 1;
  pm_writer out;
  bool spread = !own.fixed && !has_abnormal_edges && own.exits.count <= most_exits;
  if (own.closed || spread) {
    own.passes = create_tmp_reg(uint64_type_node);
    out.update(own.passes, PLUS_EXPR, out.number(1));
  }
  tree total = place_for(outer, PM_PROBE_PASSES, cycle);
  if (!own.closed)
    out.update(total, PLUS_EXPR, out.number(1));
  out.insert_at_start(loop->header);
  tree squares = spread ? place_for(outer, PM_PROBE_SQUARES, cycle) : NULL_TREE;
  tree most = spread ? place_for(outer, PM_PROBE_MOST, cycle) : NULL_TREE;
  uint32_t changes = spread ? add_probe(PM_PROBE_CHANGES, cycle, 0, 2) : 0;
  PM_EACH(exit, own.exits) {
    if (own.closed)
      out.update(total, PLUS_EXPR, own.passes);
    if (spread) {
      out.update(squares, PLUS_EXPR, out.operate_on(MULT_EXPR, own.passes, own.passes));
      out.update(most, MAX_EXPR, own.passes);
      tree before = word_in(outer, changes + 1);
      out.update(
          word_in(outer, changes), PLUS_EXPR,
          out.as_word(out.operate(NE_EXPR, boolean_type_node, out.read(before), own.passes)));
      out.write(before, own.passes);
    }
    PM_EACH(held, own.held)
      if (held->adds_bits)
        out.update(word_in(outer, held->word), BIT_IOR_EXPR, held->variable);
      else
        out.write(word_in(outer, held->word), held->variable);
    out.insert_on(*exit);
  }
}

void counter::probe_entries(class loop *loop) {
  loop_state &own = state_of(loop);
  class loop *outer = loop_outer(loop);
  pm_writer out;
  tree entries = state_of(outer).closed
                     ? NULL_TREE
                     : word_in(outer, add_probe(PM_PROBE_ENTRIES, own.cycle - 1));
  PM_EACH(entry, own.entries) {
    if (entries)
      out.update(entries, PLUS_EXPR, out.number(1));
    if (own.passes)
      out.write(own.passes, out.number(0));
    PM_EACH(held, own.held)
      out.write(held->variable,
                held->adds_bits ? out.number(0) : out.read(word_in(outer, held->word)));
    out.insert_on(*entry);
  }
}

/* Only the dearer cost models let the vectoriser test whether arrays overlap. */
void counter::probe_fallbacks(pm_writer *out) {
  if (!pm_state_active_p() || !optimize || optimize_debug ||
      (optimize < 3 && flag_vect_cost_model == VECT_COST_MODEL_VERY_CHEAP))
    return;
  fallback_words = {PM_NEW(&pm_state.arena, uint32_t, pm_state.sources.count),
                    pm_state.sources.count, pm_state.sources.count};
  for (uint32_t cycle = 0; cycle < sketch.skeleton->cycles.count; cycle++)
    if (uint32_t source = pm_copy_of(sketch.loop_numbers[cycle]).source)
      fallback_words.at[source - 1] = 1 + add_probe(PM_PROBE_FALLBACK, cycle);
  tree kept = pm_runtime[PM_KEPT_CONTEXT] =
      create_tmp_var(build_qualified_type(ptr_type_node, TYPE_QUAL_VOLATILE));
  TREE_TYPE(kept) = build_qualified_type(ptr_type_node, TYPE_QUAL_VOLATILE);
  TREE_THIS_VOLATILE(kept) = TREE_SIDE_EFFECTS(kept) = 1;
  out->write(kept, context);
}

/* ---- The function ---- */

tree counter::plan() const {
  const char *symbol = pm_symbol_name(DECL_ASSEMBLER_NAME(current_function_decl));
  pm_plan_head head = {pm_skeleton_id(symbol, pm_state.skeleton), probes.count, words, ring_bytes};
  pm_text bytes = {&pm_state.arena, nullptr, 0, 0};
  pm_text_append(&bytes, &head, sizeof head);
  pm_text_append(&bytes, probes.at, probes.count * sizeof *probes.at);
  return build_string_literal(bytes.size, bytes.bytes);
}

/* Finds the context, and then does REST. */
void counter::add_prologue(pm_writer *rest) {
  basic_block head = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
  basic_block asking = split_edge(single_succ_edge(head));
  basic_block body = split_edge(single_succ_edge(asking));
  pm_writer out;
  tree cell = out.read(pm_runtime[PM_RUNTIME_CELL]),
       own = out.operate(NOP_EXPR, ptr_type_node, plan());
  tree found = out.read(out.memory(cell, offsetof(pm_cell, plan), PM_WORD_POINTER, true));
  out.write(context, out.operate(NOP_EXPR, ptr_type_node,
                                 out.read(out.memory(cell, offsetof(pm_cell, words),
                                                     PM_WORD_POINTER, true))));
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

void counter::run() {
  const pm_skeleton &skeleton = *sketch.skeleton;
  loops = PM_NEW(&arena, loop_state, number_of_loops(cfun));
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
    loop_state &own = state_of(loop);
    own.cycle = i + 1;
    own.keeper = state_of(loop_outer(loop)).keeper;
    if (!own.keeper && own.closed && own.flat && own.exits.count <= most_exits)
      own.keeper = loop;
  }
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
  /* The bursts change at the calls 16, 256 and 4096, so the last one has the end of the run. */
  tree burst = start.number(0);
  for (int i = 1; (rings[0] || rings[1]) && i < PM_BURSTS; i++)
    burst = start.operate_on(
        PLUS_EXPR, burst,
        start.as_word(start.operate(GE_EXPR, boolean_type_node, count, start.number(1 << 4 * i))));
  for (uint32_t kind : {PM_PROBE_OUTCOMES, PM_PROBE_ADDRESSES})
    if (tree ring = rings[kind == PM_PROBE_ADDRESSES]) {
      tree bytes = start.operate_on(MULT_EXPR, burst,
                                    start.number(pm_burst_events(kind) * pm_event_bytes(kind)));
      start.write(ring, start.operate(POINTER_PLUS_EXPR, ptr_type_node, context,
                                      start.operate(NOP_EXPR, sizetype, bytes)));
    }
  free_dominance_info(CDI_DOMINATORS);
  gsi_commit_edge_inserts();
  add_prologue(&start);
}

void finish_changes() {
  free_dominance_info(CDI_DOMINATORS);
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa);
}

/* The resolver of an indirect function may run before there is thread-local storage. */
bool may_count_p(tree function) {
  ipa_ref *alias;
  cgraph_node *node = cgraph_node::get(function);
  FOR_EACH_ALIAS(node, alias)
  if (alias->referring->ifunc_resolver)
    return false;
  return !lookup_attribute("naked", DECL_ATTRIBUTES(function)) &&
         !lookup_attribute("no_profile_instrument_function", DECL_ATTRIBUTES(function));
}

} // namespace

void pm_add_counting() {
  pm_sketch sketch = pm_current_sketch();
  pm_runtime[PM_KEPT_CONTEXT] = NULL_TREE;
  if (!sketch.skeleton || !may_count_p(current_function_decl) || !pm_declare_runtime())
    return;
  counter(sketch).run();
  finish_changes();
}

void pm_count_fallbacks() {
  tree kept = pm_runtime[PM_KEPT_CONTEXT];
  pm_runtime[PM_KEPT_CONTEXT] = NULL_TREE;
  bool any = false;
  for (uint32_t number = 1; kept && pm_state_active_p() && number < number_of_loops(cfun);
       number++) {
    const class loop *loop = get_loop(cfun, number);
    pm_copy copy = pm_copy_of(number);
    if (!loop || !loop->header || !copy.source || !(copy.transforms & PM_FALLBACK) ||
        !fallback_words.at[copy.source - 1])
      continue;
    pm_writer out;
    out.update(out.memory(out.read(kept),
                          (fallback_words.at[copy.source - 1] - 1) * sizeof(uint64_t),
                          PM_WORD_POINTER, false),
               PLUS_EXPR, out.number(copy.factor));
    out.insert_at_start(loop->header);
    any = true;
  }
  if (!any)
    return;
  bool listed = false;
  for (tree local : cfun->local_decls)
    listed |= local == kept;
  if (!listed)
    add_local_decl(cfun, kept);
  finish_changes();
}
