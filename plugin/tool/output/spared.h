/* The files that no command may write: what it reads, and the sources that the notes name. */
#ifndef PM_TOOL_OUTPUT_SPARED_H
#define PM_TOOL_OUTPUT_SPARED_H

#include "tool/common/tool.h"

#include <sys/stat.h>

/* Starts to record what COMMAND reads.  Call it before the options are read. */
void pm_watch_inputs(const pm_command *command);
/* Adds the file PATH, if there is one.  WHY, as in "it is the input", must last. */
void pm_spare(const char *path, const char *why);
/* Adds the files that the command line names, whether or not they have been read yet. */
void pm_spare_arguments(void);

/* Returns why the file PATH must not be replaced, or NULL. */
const char *pm_why_spared(const char *path);

/* Whether PATH leads to the file with this STATUS. */
bool pm_is_file_p(const char *path, const struct stat *status);

#endif
