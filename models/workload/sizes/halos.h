/* Recognises loops over a small part of a grid or table, such as its boundary. */
#ifndef PM_WORKLOAD_SIZES_HALOS_H
#define PM_WORKLOAD_SIZES_HALOS_H

#include "analysis/analysis.h"

/* Returns the symbol that is the trip count of LOOP, if that is the depth of a boundary; else 0. */
uint32_t pm_halo_depth(pm_arena *arena, const pm_analysis *analysis, uint32_t loop);

/* Whether LOOP only copies part of a grid: within it, or to or from a packed buffer. */
bool pm_boundary_copy_p(pm_arena *arena, const pm_analysis *analysis, uint32_t loop);

/* Whether LOOP stays within one row of a table, which a variable from outside the nest selects. */
bool pm_single_row_p(pm_arena *arena, const pm_analysis *analysis, uint32_t loop);

#endif
