/* Separate debug files, which keep the facts that `strip` removes. */
#ifndef PM_TOOL_BINARY_DEBUG_FILE_H
#define PM_TOOL_BINARY_DEBUG_FILE_H

#include "tool/binary/binary.h"

#include <gelf.h>

/* Looks on this host for the debug file of ELF, which was read from PATH.  Returns a descriptor for
   the caller to close and sets *FOUND to its path, or returns -1. */
int pm_open_debug_file(pm_arena *arena, Elf *elf, const char *path, const char **found);

/* The entries of BINARIES from FIRST on are those of ELF, read from PATH, whose notes have the
   HASH. If it and a file that was read before are a binary and its debug file, leaves each function
   once. */
void pm_join_debug_file(pm_binaries *binaries, Elf *elf, const char *path, uint64_t hash,
                        uint32_t first);

#endif
