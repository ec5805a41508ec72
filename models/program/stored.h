/* The functions of a program, as the notes of its binaries give them. */
#ifndef PM_PROGRAM_STORED_H
#define PM_PROGRAM_STORED_H

#include "ir/skeleton.h"
#include "note/note.h"

/* A function, and how it was compiled. */
typedef struct pm_stored_function {
  const char *path; /* "lib.a(member.o)" for a member of an archive */
  pm_record record;
  const pm_unit *unit;
  uint64_t address;            /* in a linked file with anchors or symbols; else 0 */
  PM_ARRAY(pm_extent) extents; /* if the facts were read; each names a loop of theirs */
  bool orphaned;               /* its unit or machine could not be read, so it has no facts */
  bool stripped;               /* only its figures are left: no facts, names, sizes or arrays */
  bool complete; /* the models have run again, so its predictions lack no thresholds */
  /* What the models have found, and the times by nest; NULL unless they were kept. */
  struct pm_studies *studies;
  const struct pm_timed_nest *timed;
} pm_stored_function;

typedef PM_ARRAY(pm_stored_function) pm_stored_functions; /* those of a unit are together */

/* The variables that a unit defines. */
typedef struct pm_unit_variables {
  const pm_unit *unit;
  pm_variables variables;
} pm_unit_variables;

typedef PM_ARRAY(pm_unit_variables) pm_stored_variables;

/* Returns the name that the user knows for the symbol NAME, with or without its PARAMETERS. */
typedef const char *pm_demangler(pm_arena *arena, const char *name, bool parameters);

#endif
