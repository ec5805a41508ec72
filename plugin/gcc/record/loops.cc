/* The probes on the entries and exits of a loop, where its registers are loaded and stored too. */
#include "gcc/record/counter.h"

void pm_counter::probe_exits(class loop *loop) {
  pm_counted_loop &own = state_of(loop);
  class loop *outer = loop_outer(loop);
  uint32_t cycle = own.cycle - 1;
  pm_writer out;
  bool spread = !own.fixed && !has_abnormal_edges && own.exits.count <= pm_most_held_exits;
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

void pm_counter::probe_entries(class loop *loop) {
  pm_counted_loop &own = state_of(loop);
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
