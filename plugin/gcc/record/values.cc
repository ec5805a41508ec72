/* The probes of sizes and of pointers to arrays.  Two words gather the bits that have been set and
   those that have been clear, so a value has always been the same if they have none in common. */
#include "gcc/record/counter.h"

/* Returns the statement of NAME, if it has a name and may be a size or an array. */
const pm_statement *pm_counter::worth_noting(tree name) const {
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

void pm_counter::note_value(pm_writer *out, const class loop *loop, tree name) {
  uint32_t statement = sketch.finder.of_value(name);
  tree value = out->as_word(name);
  out->update(word_in(loop, add_probe(PM_PROBE_ONES, statement)), BIT_IOR_EXPR, value);
  out->update(word_in(loop, add_probe(PM_PROBE_ZEROS, statement)), BIT_IOR_EXPR,
              out->operate(BIT_NOT_EXPR, uint64_type_node, value));
}

/* In a closed loop, only what stays the same is noted, and only as the loop is left. */
void pm_counter::probe_value(gimple *source, tree name) {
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
      TYPE_PRECISION(TREE_TYPE(name)) > 64 ||
      state_of(outermost).exits.count > pm_most_held_exits ||
      state_of(outermost).held.count >= pm_most_held_words ||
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
void pm_counter::probe_phi(gphi *phi) {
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
