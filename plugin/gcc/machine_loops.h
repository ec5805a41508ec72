/* The loops of the final code, and the source loops that they are versions of. */
#ifndef PM_GCC_MACHINE_LOOPS_H
#define PM_GCC_MACHINE_LOOPS_H

/* Finds the loops, at the last point at which there is a control-flow graph. */
void pm_find_machine_loops();

/* Reads their instructions into the facts, once the function has been written. */
void pm_read_machine_loops();

#endif
