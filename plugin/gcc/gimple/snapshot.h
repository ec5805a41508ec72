/* Takes the facts of the current function's loops from GIMPLE, after inlining and before any loop
   is transformed. */
#ifndef PM_GCC_GIMPLE_SNAPSHOT_H
#define PM_GCC_GIMPLE_SNAPSHOT_H

/* Starts pm_state for the current function. */
void pm_take_snapshot();

#endif
