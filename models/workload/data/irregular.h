/* The strides that stand for addresses which depend on data. */
#ifndef PM_WORKLOAD_DATA_IRREGULAR_H
#define PM_WORKLOAD_DATA_IRREGULAR_H

#include "workload/data/shape.h"

/* Sets the strides of ACCESS, of LOOP with SHAPE, along the levels where it has none. */
void pm_assume_irregular(const pm_binding *binding, double line_bytes, const pm_loop_info *loop,
                         const pm_shape *shape, pm_access_shape *access);

#endif
