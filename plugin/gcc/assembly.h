/* Captures the assembly that GCC writes for each instruction.  Asking an instruction for its
   template again can write to the output, so the text is taken as it goes by. */
#ifndef PM_GCC_ASSEMBLY_H
#define PM_GCC_ASSEMBLY_H

#include "gcc.h"

/* Diverts the output of the current function into memory. */
void pm_capture_assembly();
/* Passes what was captured on to the real output, unchanged. */
void pm_release_assembly();

struct pm_span {
  const char *start, *end;
};

/* Returns the lines written for INSN, labels and directives among them.  They last until the next
   capture. */
pm_span pm_assembly_of(const rtx_insn *insn);

#endif
