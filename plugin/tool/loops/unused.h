/* Finds the given sizes and hints that apply to no loop, which are most often misspelt. */
#ifndef PM_TOOL_LOOPS_UNUSED_H
#define PM_TOOL_LOOPS_UNUSED_H

#include "tool/binary/binary.h"
#include "tool/common/tool.h"

/* Warns of those of COMMAND, and of those that the units were compiled with.  WANTED marks the
   entries that have been predicted; NULL is all. */
void pm_report_unused_sizes(const pm_command *command, const pm_binaries *binaries,
                            const bool *wanted);

#endif
