/* Reads the instructions that GCC writes into the facts of a machine loop. */
#ifndef PM_GCC_RTL_INSNS_H
#define PM_GCC_RTL_INSNS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "ir/edges.h"
}

/* assembly.cc */
/* Diverts the output of the current function into memory, if it is being followed. */
void pm_capture_assembly();
/* Restores the real output. */
void pm_release_assembly();

struct pm_span {
  const char *start, *end;
};

/* Takes the first line off TEXT, and returns it without its newline. */
pm_span pm_take_line(pm_span *text);

/* Returns the lines written for INSN from its first instruction on, with any labels and directives
   among them.  They last until the next capture. */
pm_span pm_assembly_of(const rtx_insn *insn);

/* Then passes what was captured on, unchanged but for the labels below. */
void pm_write_assembly(bool with_labels);

/* Returns the line of INSN's first instruction, or NULL. */
const char *pm_start_of_code(const rtx_insn *insn);
/* Returns the line that defines SYMBOL, or NULL. */
const char *pm_definition_of(const char *symbol);
/* Returns the number of a new local label, to be written before LINE.  PM_LABEL formats it. */
#define PM_LABEL ".Lpm%u"
unsigned pm_label_at(const char *line);

/* insns.cc */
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
