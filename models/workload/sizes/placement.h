/* Gives each array of a nest an address. */
#ifndef PM_WORKLOAD_SIZES_PLACEMENT_H
#define PM_WORKLOAD_SIZES_PLACEMENT_H

#include "workload/sizes/sizes.h"

/* Staggered arrays each start this much further into a page than the one before. */
enum { PM_STAGGER_BYTES = 320 };

enum { PM_MALLOC_ALIGNMENT = 16 };

typedef struct pm_block {
  double address;   /* of the element at offset 0 */
  double grain;     /* it is right up to a multiple of this */
  double low, high; /* the offsets that the nest touches */
  double declared_bytes;
  bool guessed_size, guessed_offset;
} pm_block;

typedef struct pm_blocks {
  PM_ARRAY(pm_block) all;
  pm_map by_array; /* pm_access_shape.array -> 1 + position */
} pm_blocks;

/* Places the arrays of SHAPES, which are at SIZES, in the arena of SHAPES. */
const pm_blocks *pm_place_blocks(pm_shapes *shapes, const pm_sizes *sizes, pm_placement placement);

/* Returns the block of ACCESS; NULL if BLOCKS is. */
const pm_block *pm_block_of(const pm_blocks *blocks, const pm_access_shape *access);

#endif
