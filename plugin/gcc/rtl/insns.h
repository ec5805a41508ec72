/* Reads RTL instructions into the facts of a machine loop. */
#ifndef PM_GCC_RTL_INSNS_H
#define PM_GCC_RTL_INSNS_H

#include "gcc/rtl/assembly.h"

extern "C" {
#include "ir/edges.h"
}

/* Returns the name under which a call to DECL, whose symbol is NAME, is recorded. */
const char *pm_callee_name(tree decl, const char *name);

bool pm_inline_assembly_p(const rtx_insn *insn);

/* Where an instruction stands in its machine loop; see pm_insn and pm_placed_flow. */
struct pm_insn_place {
  double weight;
  uint32_t guard, block;
  uint64_t reached_by;
};

/* Reads the versions of one function, one after another. */
class pm_version_reader {
public:
  void add(rtx_insn *insn, const pm_insn_place &place);
  /* Returns a version with the instructions since the last, and their edges. */
  pm_version finish();

private:
  struct reading {
    uint32_t form;
    const pm_dataflow *flow;
  };

  void read(rtx_insn *insn, pm_span text);
  void add_reading(pm_form form, const pm_dataflow *flow);

  pm_map forms = {}; /* hash -> 1 + position in the facts */
  PM_ARRAY(reading) readings = {};
  pm_map reading_of = {}; /* pattern and text -> 1 + position in readings */
  PM_ARRAY(pm_insn) insns = {};
  PM_ARRAY(pm_placed_flow) flows = {};
};

#endif
