/* Writes what a subcommand produces to the file named by -o. */
#ifndef PM_TOOL_OUTPUT_OUTPUT_H
#define PM_TOOL_OUTPUT_OUTPUT_H

#include "tool/common/tool.h"

/* Writes TEXT whole or not at all; to standard output without -o.  Reports a failure, as for a
   file that must be spared (spared.h). */
bool pm_write_output(const pm_command *command, const char *text);

/* Whether the output is a file that holds something already. */
bool pm_output_exists_p(const pm_command *command);
/* Replaces that file with TEXT, which must hold all that it did.  It may thus be an input. */
bool pm_replace_output(const pm_command *command, const char *text);

/* Runs a subcommand that only prints, and makes that the output.  Returns the exit status. */
int pm_run_into_output(const pm_command *command);

/* Finds out before long work whether the output can be created, and reports it if not. */
bool pm_check_output(const pm_command *command);

/* Makes a closed pipe or a limit on file size fail a write, where it would end the process. */
void pm_start_output(void);
/* Reports if standard output has lost something, unless its reader wanted no more. */
bool pm_finish_output(void);

#endif
