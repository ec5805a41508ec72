/* Checks the given sizes against the loops whose lengths they are. */
#ifndef PM_WORKLOAD_LENGTHS_H
#define PM_WORKLOAD_LENGTHS_H

#include "workload/studies.h"

/* Fails if the inputs of STUDIES give 0 or less for a size, and so leave a loop no iteration. */
bool pm_check_lengths(pm_studies *studies, pm_error *error);

#endif
