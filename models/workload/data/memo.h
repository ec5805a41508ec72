/* Remembers the shapes of a nest's loops at the sizes that have been tried. */
#ifndef PM_WORKLOAD_DATA_MEMO_H
#define PM_WORKLOAD_DATA_MEMO_H

#include "workload/data/shape.h"

/* Lets BINDING, which from now on changes only in its values, remember shapes in ARENA. */
void pm_remember_shapes(pm_arena *arena, pm_binding *binding);

/* Is pm_shape_of, but may give the shape from an earlier trial.  NULL if LOOP has no accesses. */
const pm_shape *pm_neighbour_shape(pm_shapes *shapes, uint32_t loop);

#endif
