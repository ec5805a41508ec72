/* The files and functions that a user means by a name. */
#ifndef PM_PROGRAM_LINK_NAMES_H
#define PM_PROGRAM_LINK_NAMES_H

#include "program/stored.h"

/* Whether the user's WANTED is the path FILE, or the end of it, or the other way round. */
bool pm_names_file_p(const char *wanted, const char *file);

bool pm_fortran_file_p(const char *file);

/* Whether the user's WANTED is the function NAME, which is as in a pm_place. */
bool pm_names_function_p(pm_arena *arena, const char *wanted, const char *name, bool fortran,
                         pm_demangler *demangle);

#endif
