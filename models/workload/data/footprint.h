/* The bytes, in whole cache lines, that one reference touches in a box of iterations. */
#ifndef PM_WORKLOAD_DATA_FOOTPRINT_H
#define PM_WORKLOAD_DATA_FOOTPRINT_H

#include "workload/data/shape.h"

/* Unroll-and-jam adds a level, and a neighbouring loop brings its own. */
enum { PM_MAX_AXES = 2 * PM_MAX_LEVELS + 2 };

typedef struct pm_axis {
  double stride_bytes, count;
} pm_axis;

/* An address that is known up to a multiple of `grain` bytes; not at all if that is 0. */
typedef struct pm_alignment {
  double address, grain;
} pm_alignment;

/* Returns the footprint of an element of WIDTH bytes moved along the COUNT AXES, which it
   reorders. */
double pm_footprint(pm_axis *axes, uint32_t count, double width, double line_bytes);
/* Likewise if the element starts at START. */
double pm_footprint_at(pm_axis *axes, uint32_t count, double width, pm_alignment start,
                       double line_bytes);

/* Returns the bytes, on average, of the lines that a run of BYTES at START touches. */
double pm_run_footprint(double bytes, pm_alignment start, double line_bytes);

/* Returns START as it is known after any number of steps of STRIDE_BYTES. */
pm_alignment pm_after_steps(pm_alignment start, double stride_bytes);

/* A box as runs of bytes in which no line is left out. */
typedef struct pm_runs {
  double start, bytes; /* of the lowest */
  double number;
  const pm_axis *axes; /* that repeat it; their strides are positive */
  uint32_t count;
} pm_runs;

/* Takes the arguments of pm_footprint_at.  The result points into AXES. */
pm_runs pm_runs_of(pm_axis *axes, uint32_t count, double width, double start, double line_bytes);

#endif
