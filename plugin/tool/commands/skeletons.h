/* perfmodel facts --skeleton: the skeletons and variables, for people. */
#ifndef PM_TOOL_COMMANDS_SKELETONS_H
#define PM_TOOL_COMMANDS_SKELETONS_H

#include "tool/binary/binary.h"

/* Returns the exit status. */
int pm_print_skeletons(const pm_binaries *binaries);

#endif
