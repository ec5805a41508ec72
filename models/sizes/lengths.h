/* Checks the sizes of a file against the loops whose lengths they are. */
#ifndef PM_SIZES_LENGTHS_H
#define PM_SIZES_LENGTHS_H

#include "facts/facts.h"
#include "sizes/input.h"

/* Fails if a file gives 0 or less for a size, and so leaves a loop of FUNCTION no iteration. */
bool pm_check_lengths(pm_arena *arena, const pm_function *function, const pm_size_inputs *inputs,
                      pm_error *error);

#endif
