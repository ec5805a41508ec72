/* Captures the assembly that GCC writes for each instruction.  Asking an instruction for its
   template again can write to the output, so the text is taken as it goes by. */
#ifndef PM_GCC_RTL_ASSEMBLY_H
#define PM_GCC_RTL_ASSEMBLY_H

#include "gcc/common/gcc.h"

/* Diverts the output of the current function into memory. */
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

#endif
