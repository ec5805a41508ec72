/* Stores what is known of a function in the output. */
#ifndef PM_GCC_DRIVER_NOTES_H
#define PM_GCC_DRIVER_NOTES_H

#include "gcc/driver/code_flags.h"

extern "C" {
#include "result/prediction.h"
}

/* Returns the directives for the current function's notes, and for its unit's if it is the first.
 */
pm_text pm_note_directives(const pm_predictions &predictions);

#endif
