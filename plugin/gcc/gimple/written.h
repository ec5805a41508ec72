/* What is noted of a function as it was written, before the optimiser hides it. */
#ifndef PM_GCC_GIMPLE_WRITTEN_H
#define PM_GCC_GIMPLE_WRITTEN_H

#include "gcc/common/body.h"

/* flops.cc */
/* Counts the operations of the current function, before any optimisation. */
void pm_record_written_flops();

/* Whether the function that STATEMENT comes from was written without any loop. */
bool pm_written_without_loops_p(const gimple *statement);

/* Sets the flops of LOOP from the blocks of BODY. */
void pm_count_flops(pm_arena *arena, const pm_body *body, pm_loop *loop);

/* results.cc */
/* Notes the calls of the current function, before any optimisation. */
void pm_record_result_names();

/* Returns the name of the variable that the SSA name VALUE is the result of a call for, or NULL. */
const char *pm_result_name(tree value);

/* lasting.cc */
/* Notes them for the current function, which has just entered SSA form. */
void pm_record_lasting_variables();

/* Returns the SSA name that a loop computes for the next iteration of its PHI; or NULL_TREE. */
tree pm_next_value(gphi *phi);

/* Returns the value of the counter PHI, of the loop of BODY, that was used after the nest; or
   NULL_TREE. */
tree pm_lasting_value(const pm_body *body, gphi *phi);

/* Returns the name of the one variable of NEST that was used at the place of USER, or NULL. */
const char *pm_lasting_name(const pm_body *nest, const gimple *user);

#endif
