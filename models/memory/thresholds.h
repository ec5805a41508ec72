/* The sizes at which the traffic of a loop changes. */
#ifndef PM_MEMORY_THRESHOLDS_H
#define PM_MEMORY_THRESHOLDS_H

#include "workload/workload.h"

/* Adds the thresholds of LOOP to PREDICTION, in ARENA. */
void pm_find_thresholds(pm_arena *arena, const pm_machine *machine, const pm_workload *workload,
                        uint32_t loop, pm_shape_memo *memo, pm_prediction *prediction);

#endif
