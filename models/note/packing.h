/* The stored form of skeletons and variables.  Every function has a skeleton, and the assembler
   works on each byte of it, so this is denser than a record.  doc/note.md specifies it. */
#ifndef PM_NOTE_PACKING_H
#define PM_NOTE_PACKING_H

#include "base/map.h"
#include "ir/skeleton.h"
#include "note/codec.h"

/* Strings at one address are stored once.  The results live in ARENA. */
pm_bytes pm_pack_skeleton(pm_arena *arena, const pm_skeleton *skeleton);
pm_bytes pm_pack_variables(pm_arena *arena, const pm_variables *variables);

/* Returns a hash that tells the function SYMBOL, with this packed SKELETON, from all others. */
static inline uint64_t pm_skeleton_id(const char *symbol, pm_bytes skeleton) {
  return pm_hash_bytes(pm_hash_string(symbol), skeleton.at, skeleton.size);
}

/* Returns the skeleton that BYTES holds with only `constructor`, `weak`, `aliases` and its first
   scope, which is quick.  It has no scope if BYTES is empty or corrupt. */
pm_skeleton pm_skeleton_heading(pm_arena *arena, pm_bytes bytes);

/* Decodes and checks BYTES, into which the strings of VARIABLES then point. */
bool pm_unpack_variables(pm_arena *arena, pm_bytes bytes, pm_variables *variables, pm_error *error);

#endif
