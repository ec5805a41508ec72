/* Flops as written.  GCC folds and shares operations before loops are first inlined and given
   branch probabilities, so each block's operations are counted as the function enters SSA form, and
   found again later by the locations of its statements. */
#ifndef PM_GCC_GIMPLE_FLOPS_H
#define PM_GCC_GIMPLE_FLOPS_H

#include "gcc/common/body.h"

/* Counts the operations of the current function, before any optimisation. */
void pm_record_written_flops();

/* Whether the function that STATEMENT comes from was written without any loop. */
bool pm_written_without_loops_p(const gimple *statement);

/* Sets the flops of LOOP from the blocks of BODY. */
void pm_count_flops(pm_arena *arena, const pm_body *body, pm_loop *loop);

#endif
