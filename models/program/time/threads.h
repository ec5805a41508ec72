/* What it takes to start a program and its threads, and for them to meet. */
#ifndef PM_PROGRAM_TIME_THREADS_H
#define PM_PROGRAM_TIME_THREADS_H

#include "machine/machine.h"

/* Returns the system's seconds to start and end a process whose largest team has THREADS. */
double pm_start_seconds(const pm_machine *machine, uint32_t threads);
/* Returns the cycles that a parallel region adds to the work of its THREADS. */
double pm_fork_join_cycles(const pm_machine *machine, uint32_t threads);
double pm_barrier_cycles(const pm_machine *machine, uint32_t threads);

#endif
