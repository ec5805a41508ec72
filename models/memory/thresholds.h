/* The sizes at which the traffic of a loop changes. */
#ifndef PM_MEMORY_THRESHOLDS_H
#define PM_MEMORY_THRESHOLDS_H

#include "workload/sizes/sizes.h"
#include "machine/machine.h"

/* Adds the thresholds of LOOP to PREDICTION, in ARENA.  SIZES is left as it was. */
void pm_find_thresholds(pm_arena *arena, pm_sizes *sizes, uint32_t loop, const pm_machine *machine,
                        double cores, double sharers, pm_prediction *prediction);

#endif
