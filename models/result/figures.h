/* Figures that follow from a stored prediction. */
#ifndef PM_RESULT_FIGURES_H
#define PM_RESULT_FIGURES_H

#include "machine/machine.h"
#include "result/prediction.h"

/* Names the link beyond cache LEVEL, such as "L3-memory". */
const char *pm_link_name(pm_arena *arena, uint32_t level, uint32_t caches);
/* Returns the bytes per iteration between the last cache and memory, or NaN. */
double pm_memory_bytes(const pm_prediction *loop);
/* Returns the cycles per iteration by the Roofline model, or NaN. */
double pm_roofline_cycles(const pm_prediction *loop);
/* Returns the bytes per iteration between registers and L1, without those that never move. */
double pm_l1_bytes(const pm_prediction *loop);

/* Returns the most bytes per cycle that one core can move at cache LEVEL; past the last, memory. */
double pm_roof_bandwidth(const pm_machine *machine, uint32_t level);

#endif
