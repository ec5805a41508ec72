/* The memory bandwidth of a whole domain. */
#ifndef PM_TOOL_CALIBRATE_SATURATION_H
#define PM_TOOL_CALIBRATE_SATURATION_H

#include "tool/calibrate/calibration.h"

/* Sweeps memory from all CPUS at once, for SECONDS in all, and sets the machine's saturated
   bandwidths.  Returns the number of cores that took part. */
uint32_t pm_measure_saturation(pm_calibration *calibration, const pm_indices *cpus, double seconds);

#endif
