/* perfmodel calibrate --gpu. */
#ifndef PM_TOOL_CALIBRATE_GPU_H
#define PM_TOOL_CALIBRATE_GPU_H

#include "tool/common/tool.h"

/* Builds and runs the probes, and writes the file of a GPU called NAME.  Returns the exit status.
 */
int pm_calibrate_gpu(const pm_command *command, const char *name);

#endif
