/* How much memory a set of strided accesses covers. */
#ifndef PM_GPU_COST_COVER_H
#define PM_GPU_COST_COVER_H

#include "gpu/cost/kernel.h"

enum { PM_GPU_DIMENSIONS = PM_GPU_AXES + PM_GPU_MAX_LEVELS };

/* Elements of BYTES bytes from OFFSET_BYTES on, CELLS of them along each axis. */
typedef struct pm_gpu_box {
  double offset_bytes, bytes;
  double cells[PM_GPU_AXES];
} pm_gpu_box;

typedef PM_ARRAY(pm_gpu_box) pm_gpu_boxes;

/* How boxes lie in memory.  The first dimensions are the axes, and there COUNTS adds to each box's
   cells.  Along the others a box repeats COUNTS times. */
typedef struct pm_gpu_lattice {
  uint32_t dimensions;
  double stride_bytes[PM_GPU_DIMENSIONS], counts[PM_GPU_DIMENSIONS];
  double granule_bytes;   /* memory comes in aligned pieces of this size */
  double alignment_bytes; /* the boxes also occur shifted by multiples of this; 0 if they do not */
} pm_gpu_lattice;

/* Returns the mean size of the granules that BOXES touch.  ARENA is for temporary data. */
double pm_gpu_cover_bytes(pm_arena *arena, const pm_gpu_boxes *boxes,
                          const pm_gpu_lattice *lattice);

/* Returns the largest power of two that divides both A and B, where 0 is a multiple of all. */
double pm_gpu_common_alignment(double a, double b);

#endif
