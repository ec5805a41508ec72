/* Finds the perfmodel notes in objects, archives, libraries, executables and folders. */
#ifndef PM_TOOL_BINARY_BINARY_H
#define PM_TOOL_BINARY_BINARY_H

#include "base/arrays.h"
#include "program/stored.h"

/* An ELF file whose functions have been read. */
typedef struct pm_file_read {
  const char *path;
  uint32_t first, count; /* of the functions */
  bool joined;           /* with its debug file, or its binary */
} pm_file_read;

typedef struct pm_binaries {
  pm_arena *arena; /* holds everything that is read */
  pm_stored_functions functions;
  pm_stored_variables variables; /* a unit may have several items */
  PM_ARRAY(pm_stored_machine) machines;
  bool damaged;                 /* something could not be read, and the user has been told */
  PM_KEYED(pm_file_read) files; /* the reader's own, by their notes and whether they have code */
} pm_binaries;

/* If set, is told of each function that is read, also of one that the linker has dropped. */
extern void (*pm_function_watcher)(const pm_stored_function *stored);

/* Adds what PATH holds, or its debug file.  Functions that the linker has dropped are left out. */
void pm_read_binary(pm_binaries *binaries, const char *path);

/* Returns the description of the machine or GPU that was stored with this HASH, or NULL. */
const char *pm_stored_yaml(const pm_binaries *binaries, int64_t hash);

/* Tells the user why STORED has no facts, and how to get them; once for each file. */
void pm_report_no_facts(const pm_stored_function *stored);
/* Does so for the functions that are stripped, and returns whether there are any. */
bool pm_report_stripped(const pm_binaries *binaries);

/* Returns the exit status for what has been read, and says so if that is nothing. */
int pm_reading_status(const pm_binaries *binaries);

#endif
