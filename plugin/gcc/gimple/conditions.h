/* Ties instructions to the guards of the facts, by the locations of their statements. */
#ifndef PM_GCC_GIMPLE_CONDITIONS_H
#define PM_GCC_GIMPLE_CONDITIONS_H

#include "gcc/common/gcc.h"

/* Records that the statement at LOCATION is under GUARD, numbered as pm_insn.guard is. */
void pm_note_guard(location_t location, uint32_t guard);

/* Returns the guard of the statement that INSN comes from, or OTHERWISE if that is unclear. */
uint32_t pm_guard_of(const rtx_insn *insn, uint32_t otherwise);

/* Returns the guard, or 0, that more than half of the COUNT INSNS which tell are under. */
uint32_t pm_guard_of_block(rtx_insn *const *insns, uint32_t count);

#endif
