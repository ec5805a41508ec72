/* Where the machine loops lie within their function, which only the assembler can work out. */
#ifndef PM_GCC_RTL_EXTENTS_H
#define PM_GCC_RTL_EXTENTS_H

#include "gcc/common/gcc.h"

/* Stands for a machine loop that the facts do not list. */
enum { PM_NO_VERSION = UINT16_MAX };

/* Records that the instructions from FIRST to LAST belong to VERSION of the loop INDEX of NEST, or
   to its inner loops. */
void pm_add_extent(uint32_t nest, uint32_t index, uint32_t version, const rtx_insn *first,
                   const rtx_insn *last);

/* Forgets those of the function before. */
void pm_clear_extents();

/* Has labels put into the assembly, adds to OUT the directives for the words of a PM_NOTE_EXTENTS,
   and returns their bytes. */
size_t pm_extent_directives(pm_text *out);

#endif
