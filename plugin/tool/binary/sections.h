/* The steps from an ELF file to its functions: its notes, what was linked, and its debug file. */
#ifndef PM_TOOL_BINARY_SECTIONS_H
#define PM_TOOL_BINARY_SECTIONS_H

#include "tool/binary/binary.h"

#include <gelf.h>

/* The note of a function, or a brief. */
typedef struct pm_function_note {
  pm_stored_function stored;
  uint64_t key; /* by which its anchor is found */
} pm_function_note;

typedef struct pm_variables_note {
  int64_t unit;
  pm_variables variables;
} pm_variables_note;

typedef struct pm_notes {
  pm_binaries *binaries; /* takes the machines, and is told of damage */
  const char *path;      /* of the file being read */
  PM_ARRAY(pm_unit) units;
  PM_ARRAY(pm_function_note) functions;
  PM_ARRAY(pm_variables_note) variables;
  PM_KEYED(pm_anchor) anchors;
  pm_map function_counts, anchor_counts; /* checksum and size -> how many have had them */
  bool noted;                            /* the file has a section of ours */
  bool has_debug_section;
  uint64_t hash; /* of PM_NOTE_SECTION, which a debug file has too */
  uint32_t faults;
} pm_notes;

/* Adds the notes of ELF to NOTES; for a DEBUG_FILE only those that were stripped.  Returns whether
   the table of sections is sound. */
bool pm_read_sections(pm_notes *notes, Elf *elf, bool debug_file);

/* Reports a PROBLEM with the file PATH. */
void pm_report_damage(pm_binaries *binaries, const char *path, const char *problem);

/* ---- functions.c ---- */

/* Adds to the binaries of NOTES the functions that the linker has kept, and the variables.  ELF has
   the symbols. */
void pm_keep_functions(pm_notes *notes, Elf *elf, const char *path);

/* ---- debug_file.c ---- */

/* Looks on this host for the debug file of ELF, which was read from PATH.  Returns a descriptor for
   the caller to close and sets *FOUND to its path, or returns -1. */
int pm_open_debug_file(pm_arena *arena, Elf *elf, const char *path, const char **found);

/* The functions of BINARIES from FIRST on are those of ELF, read from PATH, whose notes have HASH.
   If it and an earlier file are a binary and its debug file, leaves each function once. */
void pm_join_debug_file(pm_binaries *binaries, Elf *elf, const char *path, uint64_t hash,
                        uint32_t first);

#endif
