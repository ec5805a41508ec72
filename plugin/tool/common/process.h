/* Runs other programs, with their files in a temporary folder. */
#ifndef PM_TOOL_COMMON_PROCESS_H
#define PM_TOOL_COMMON_PROCESS_H

#include "base/text.h"

typedef struct pm_workshop {
  pm_arena *arena;
  const char *folder;
} pm_workshop;

typedef struct pm_outcome {
  bool started, succeeded;
  int status;         /* -1 unless the program exited */
  const char *output; /* its standard output */
  const char *errors; /* its standard error without the last newline, or why it did not finish */
} pm_outcome;

/* Makes the folder, in TMPDIR.  Reports a failure.  On success, close the workshop. */
bool pm_workshop_open(pm_workshop *shop, pm_arena *arena);
/* Removes the folder and its files. */
void pm_workshop_close(pm_workshop *shop);

const char *pm_workshop_path(const pm_workshop *shop, const char *name);
/* Writes TEXT to the file NAME.  Returns its path, or NULL after a report. */
const char *pm_workshop_write(const pm_workshop *shop, const char *name, const char *text);

/* Runs the command WORDS, which end with NULL, and waits for it.  No shell reads them. */
pm_outcome pm_workshop_run(const pm_workshop *shop, const char *const *words);

#endif
