/* Writes the section .note.perfmodel as assembler directives. */
#ifndef PM_GCC_NOTES_H
#define PM_GCC_NOTES_H

#include "gcc.h"

extern "C" {
#include "cpu/prediction.h"
}

/* Returns the directives for the current function's note, and for the unit's if it is the first. */
pm_text pm_note_directives(const pm_predictions &predictions);

/* Returns the options that shape the code. */
const char *pm_code_flags(pm_arena *arena);

#endif
