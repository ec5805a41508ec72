/* Gives each array of a nest an address. */
#ifndef PM_WORKLOAD_SIZES_PLACEMENT_H
#define PM_WORKLOAD_SIZES_PLACEMENT_H

#include "workload/sizes/sizes.h"

/* Staggered arrays each start this much further into a page than the one before. */
enum { PM_STAGGER_BYTES = 320 };

enum { PM_MALLOC_ALIGNMENT = 16 };

/* Places the arrays of SHAPES, which are at SIZES. */
const pm_blocks *pm_place_blocks(pm_arena *arena, const pm_shapes *shapes, const pm_sizes *sizes,
                                 pm_placement placement, double page_bytes);

#endif
