/* Checks the given sizes against the loops whose lengths they are. */
#ifndef PM_WORKLOAD_SIZES_LENGTHS_H
#define PM_WORKLOAD_SIZES_LENGTHS_H

#include "ir/facts.h"
#include "workload/given/input.h"

/* Fails if INPUTS give 0 or less for a size, and so leave a loop of FUNCTION no iteration. */
bool pm_check_lengths(pm_arena *arena, const pm_function *function, const pm_size_inputs *inputs,
                      pm_error *error);

#endif
