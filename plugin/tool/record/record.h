/* The parts of `perfmodel record`. */
#ifndef PM_TOOL_RECORD_RECORD_H
#define PM_TOOL_RECORD_RECORD_H

#include "tool/common/tool.h"

#include "program/record/record.h"

/* ---- running.c ---- */

/* Runs the operands of COMMAND, and reads what all its processes have counted.  Returns the exit
   status, and has said why if that is not PM_EXIT_DONE. */
int pm_run_counting(const pm_command *command, uint32_t status, pm_dumps *dumps);

/* ---- storing.c ---- */

/* Whether the output can take a run with these PARAMETERS; reports why not. */
bool pm_check_store(const pm_command *command, pm_strings parameters);
/* Adds RUN to it, or reports why not and leaves it as it was. */
bool pm_store_run(const pm_command *command, const pm_recording *run, bool vetted);

#endif
