/* Reads whole files.  doc/limits.md lists the limits. */
#ifndef PM_BASE_FILE_H
#define PM_BASE_FILE_H

#include "base/text.h"

enum { PM_MAX_FILE_BYTES = 4 << 20 };

/* Reads the bytes of the file PATH into CONTENTS, which must be empty. */
bool pm_read_file(const char *path, pm_text *contents, pm_error *error);

/* Likewise for a file that a person has saved: CONTENTS get no byte-order mark, no NUL, only LF as
   the end of a line, and UTF-8 in place of UTF-16. */
bool pm_read_text(const char *path, pm_text *contents, pm_error *error);

/* If set, is told of what a file says that is valid, but is probably not what was meant. */
extern void (*pm_warn_of_file)(const char *message);

/* Returns the line, from 1, that the byte at OFFSET of TEXT is on. */
size_t pm_line_at(const char *text, size_t offset);

#endif
