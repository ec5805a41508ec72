/* The text of the source files that loops are in. */
#ifndef PM_TOOL_LOOPS_SOURCE_H
#define PM_TOOL_LOOPS_SOURCE_H

#include "tool/loops/rows.h"

#define PM_SOURCE_OPTION                                                                           \
  { "source-dir", "FOLDER", "also look for source files here; repeatable" }

typedef struct pm_source {
  const char *file; /* as the loops name it */
  pm_strings lines; /* none if it was not found; tabs are expanded */
} pm_source;

/* Set `command`, and zero the rest. */
typedef struct pm_sources {
  const pm_command *command;
  PM_KEYED(pm_source) files; /* by name */
} pm_sources;

/* Returns the places where the source that BINARY calls FILE may be, the likeliest first. */
pm_strings pm_source_paths(pm_arena *arena, const pm_command *command, const char *binary,
                           const char *file);

/* Reads the source file of ROW into TEXT, and returns the path at which it was found; or NULL. */
const char *pm_find_source(const pm_command *command, const pm_row *row, pm_text *text);

/* Returns the file of ROW, which is read when first asked for.  The next call may move it. */
const pm_source *pm_source_of(pm_sources *sources, const pm_row *row);

/* Returns the last line of the loop that starts at LINE, going by indentation; 0 if the file has
   no such line. */
uint32_t pm_last_line_of_loop(const pm_source *source, uint32_t line);

#endif
