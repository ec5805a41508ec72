/* Turns the notes of one ELF file into entries. */
#ifndef PM_TOOL_BINARY_ENTRIES_H
#define PM_TOOL_BINARY_ENTRIES_H

#include "tool/binary/sections.h"

/* Adds to the binaries of NOTES the functions that the linker has kept.  ELF has the symbols. */
void pm_keep_entries(pm_notes *notes, Elf *elf, const char *path, const char *debug_path);

#endif
