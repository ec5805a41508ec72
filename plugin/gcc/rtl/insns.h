/* Reads RTL instructions into the facts of a machine loop. */
#ifndef PM_GCC_RTL_INSNS_H
#define PM_GCC_RTL_INSNS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "ir/dependences.h"
}

/* The forms of the current function: hash -> 1 + position in its facts. */
typedef pm_map pm_form_table;

/* Returns the name under which a call to DECL, whose symbol is NAME, is recorded. */
const char *pm_callee_name(tree decl, const char *name);

class pm_version_reader {
public:
  explicit pm_version_reader(pm_form_table *forms);
  /* Appends INSN, which runs WEIGHT times a pass, in the block BLOCK; see pm_effects. */
  void add(rtx_insn *insn, double weight, uint32_t block, uint64_t reached_by);
  /* Returns a version with the instructions and their dependencies. */
  pm_version finish();

  uint32_t guard = 0; /* of the instructions to come; see pm_insn */

private:
  void append(pm_form form, const pm_effects &effects, double weight);

  pm_form_table *forms;
  pm_arena scratch;
  pm_version version = {};
  PM_ARRAY(pm_effects) all_effects = {};
};

#endif
