/* The bytes, in whole cache lines, that one reference touches in a box of iterations. */
#ifndef PM_CPU_FOOTPRINT_H
#define PM_CPU_FOOTPRINT_H

#include "cpu/shape.h"

/* Unroll-and-jam adds a level, and a neighbouring loop brings its own. */
enum { PM_MAX_AXES = 2 * PM_MAX_LEVELS + 2 };

typedef struct pm_axis {
  double stride_bytes, count;
} pm_axis;

/* Returns the footprint of an element of WIDTH bytes moved along the COUNT AXES, which it
   reorders. */
double pm_footprint(pm_axis *axes, uint32_t count, double width, double line_bytes);

#endif
