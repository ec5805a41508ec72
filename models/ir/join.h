/* Two neighbouring nests as one. */
#ifndef PM_IR_JOIN_H
#define PM_IR_JOIN_H

#include "ir/facts.h"

/* Returns a nest whose outermost loop runs once, and holds nest FIRST of FUNCTION and the next.
   Returns NULL unless that one adjoins it, has as many loops, and shares a pointer with it. */
const pm_nest *pm_join_nests(pm_arena *arena, const pm_function *function, uint32_t first);

#endif
