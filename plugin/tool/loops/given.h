/* Joins the sizes of the command line with those that a unit was compiled with. */
#ifndef PM_TOOL_LOOPS_GIVEN_H
#define PM_TOOL_LOOPS_GIVEN_H

#include "tool/binary/binary.h"
#include "tool/common/tool.h"

/* Returns the sizes of the unit of ENTRY, and then those of COMMAND.  Unless ALL are asked for or
   one is swept, those that cannot matter to the unit may be left out: a program has many units, and
   one file of sizes for them all. */
pm_size_inputs pm_sizes_of_unit(const pm_command *command, const pm_binaries *binaries,
                                const pm_entry *entry, bool all);

#endif
