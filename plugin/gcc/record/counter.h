/* Internal to record/: adds the probes of ir/probes.h to one function.

   It has just been inlined into, so the counts are those of its skeleton.  No block is split and no
   call is added within a loop, so the optimiser treats the program's own arithmetic as it would
   have.  A closed loop is one that makes no call, and so is left only by its exits.  There the flow
   tells most counts, and an innermost one counts in registers.  In

       for (i = 0; i < n; i++) a[i] += b[i];

   the only probe is the number of passes, which GCC then computes from n. */
#ifndef PM_GCC_RECORD_COUNTER_H
#define PM_GCC_RECORD_COUNTER_H

#include "gcc/record/counting.h"

extern "C" {
#include "base/arrays.h"
}

const uint32_t pm_most_held_words = 24; /* of one loop */
const uint32_t pm_most_held_exits = 8;  /* of a loop that holds any */

/* A word that stays in a register while a loop runs. */
struct pm_held_word {
  tree variable;
  uint32_t word;
  bool adds_bits; /* it starts as 0, and its bits are added to the word */
};

struct pm_counted_loop {
  uint32_t cycle; /* 1 + its position in the skeleton, or 0 */
  bool closed;
  bool fixed;         /* its length is a constant */
  bool flat;          /* all loops within it are fixed */
  class loop *keeper; /* whose registers it counts in, or NULL */
  PM_ARRAY(edge) entries, exits;
  PM_ARRAY(pm_held_word) held;
  tree passes; /* of the present entry */
};

class pm_counter {
public:
  explicit pm_counter(const pm_sketch &sketch) : sketch(sketch) {}
  ~pm_counter() {
    pm_arena_release(&arena);
  }
  void run();

private:
  pm_counted_loop &state_of(const class loop *loop) const {
    return loops[loop->num];
  }

  /* survey.cc */
  void survey();
  void survey_blocks();
  void survey_loop(class loop *loop);

  /* words.cc */
  uint32_t add_probe(pm_probe_kind kind, uint32_t index, uint32_t other = 0, uint32_t size = 1);
  tree word_in(const class loop *loop, uint32_t word) const;
  tree place_for(class loop *loop, pm_probe_kind kind, uint32_t index, uint32_t other = 0);
  bool may_log_p(const class loop *loop) const;
  void log(pm_writer *out, class loop *loop, pm_probe_kind kind, uint32_t index, tree event);
  void choose_burst(pm_writer *out, tree calls);

  /* blocks.cc */
  void probe_block(uint32_t position);
  void probe_test(uint32_t position, gcond *test);
  void probe_switch(uint32_t position);
  void probe_call(gcall *call);
  void probe_access(gimple *access);

  /* values.cc */
  const pm_statement *worth_noting(tree name) const;
  void note_value(pm_writer *out, const class loop *loop, tree name);
  void probe_value(gimple *source, tree name);
  void probe_phi(gphi *phi);

  /* loops.cc */
  void probe_exits(class loop *loop);
  void probe_entries(class loop *loop);

  /* fallbacks.cc */
  void probe_fallbacks(pm_writer *out);

  /* counter.cc */
  tree plan() const;
  void add_prologue(pm_writer *rest);

  pm_arena arena = pm_arena_scratch(&pm_unit_arena);
  pm_sketch sketch;
  pm_counted_loop *loops = nullptr;
  uint32_t *positions = nullptr; /* by index of a block: 1 + its position in the skeleton, or 0 */
  bool *calling = nullptr;       /* likewise: it may not be left as often as it is entered */
  bool makes_calls = false, has_abnormal_edges = false;
  PM_ARRAY(pm_probe) probes = {};
  uint32_t words = 0, ring_bytes = 0;
  tree context = create_tmp_reg(ptr_type_node);
  tree rings[2] = {}; /* the context, moved on to the present burst: of outcomes, of addresses */
  pm_map logged = {}; /* a record -> the block that has logged its address last */
  pm_map noted = {};  /* a loop with the name of a value */
};

#endif
