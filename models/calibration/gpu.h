/* The figures of a GPU, from the timings of its probes. */
#ifndef PM_CALIBRATION_GPU_H
#define PM_CALIBRATION_GPU_H

#include "machine/gpu.h"

/* Returns the GPU that the OUTPUT of the CUDA probes describes, or NULL with ERROR set.  What
   the probes do not measure is that of BASE, or without one of the nearest shipped GPU. */
pm_gpu *pm_fit_gpu(pm_arena *arena, const char *output, const pm_gpu *base, pm_error *error);

#endif
