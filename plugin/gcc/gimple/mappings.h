/* The clauses that move data to and from an accelerator. */
#ifndef PM_GCC_GIMPLE_MAPPINGS_H
#define PM_GCC_GIMPLE_MAPPINGS_H

#include "gcc/common/gcc.h"

/* Remembers STATEMENT if it sets a temporary, which a later clause may have in place of what the
   user wrote. */
void pm_note_temporary(gimple *statement);
/* Must be called before the pass ends. */
void pm_forget_temporaries();

/* Adds the clauses of the construct TARGET to MAPPINGS, without changing what copies of it hold. */
void pm_read_mappings(const gimple *target, decltype(pm_nest::mappings) *mappings);

#endif
