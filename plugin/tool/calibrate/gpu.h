/* perfmodel calibrate --gpu. */
#ifndef PM_TOOL_CALIBRATE_GPU_H
#define PM_TOOL_CALIBRATE_GPU_H

#include "tool/common/tool.h"

#include "machine/gpu.h"

/* Builds and runs the probes, and writes the file of a GPU called NAME.  Returns the exit status.
 */
int pm_calibrate_gpu(const pm_command *command, const char *name);

/* Returns the GPU that the OUTPUT of text/probes.cu describes, or NULL with ERROR set.  What the
   probes do not measure is that of BASE, or without one of the nearest shipped GPU. */
pm_gpu *pm_fit_gpu(pm_arena *arena, const char *output, const pm_gpu *base, pm_error *error);

#endif
