/* Arrays lie one after another, in the order in which the nest first uses them.  A pointer is taken
   to point to the start of its block, and the block to have as much unused room at its end as at
   its start, as the interior of a grid has.

   With `heap`, blocks lie where glibc's malloc puts them: one of 128 KiB or more has pages of its
   own and starts 16 bytes into the first, and smaller ones follow each other with 8 bytes between,
   rounded up to 16.  Declared arrays follow each other as the linker or the stack frame has them.
   With `staggered`, array k starts 320 k bytes into a page.  So three arrays of 1 MiB start at page
   offsets 16, 16 and 16, or at 0, 320 and 640.

   The true order is not known, nor what lies between, unless the whole program tells.  A guessed
   size never decides where the next block falls in a cache, and an array that is used from an
   unknown offset is staggered. */
#include "workload/sizes/sizes.h"

#include "base/number.h"

#include <math.h>

enum {
  MMAP_THRESHOLD = 128 << 10,
  MALLOC_HEADER = 8,
  FIRST_SMALL_BLOCK = 672, /* it follows the bookkeeping of malloc itself */
  /* A guessed size is rounded up to a multiple of any cache's way, and then a few pages more. */
  GUESS_ROUNDING = 1 << 26,
  GUESS_PAGES = 5,
};
static const double paged_region = 0x1p40;

static double round_up(double bytes, double unit) {
  return ceil(bytes / unit) * unit;
}

/* Returns the levels around LOOP whose trip counts are guesses. */
static pm_levels guessed_trips(const pm_sizes *sizes, uint32_t loop) {
  const pm_binding *binding = &sizes->binding;
  pm_levels levels = 0;
  for (int at = (int)loop; at >= 0; at = binding->analysis->loops[at].parent) {
    const pm_loop_info *info = &binding->analysis->loops[at];
    if (!pm_known_origin_p(sizes->trips[at].origin) &&
        (!info->trips || pm_guessed_p(binding->guessed, info->trips)))
      levels |= pm_own_levels(info);
  }
  return levels;
}

static void add_access(pm_arena *arena, pm_blocks *blocks, const pm_shape *shape,
                       const pm_access_shape *access, pm_levels guessed) {
  double low = pm_shape_start(shape, access);
  double high = low + access->access->bytes;
  for (uint32_t level = 0; level < shape->levels; level++) {
    double reach = access->strides[level] * pm_max(0, shape->trips[level] - 1);
    *(reach < 0 ? &low : &high) += reach;
  }
  if (!pm_map_get(&blocks->by_array, access->array)) {
    *PM_PUSH(arena, blocks->all) = (pm_block){.low = low, .high = high, .guessed_offset = true};
    pm_map_set(arena, &blocks->by_array, access->array, blocks->all.count);
  }
  pm_block *block = &blocks->all.at[pm_map_get(&blocks->by_array, access->array) - 1];
  block->low = pm_min(block->low, low);
  block->high = pm_max(block->high, high);
  block->object = access->object;
  block->declared_bytes = access->access->object_bytes;
  block->guessed_size |= access->frame || access->access->address->varies & guessed;
  block->guessed_offset &= access->frame && !access->guessed;
}

/* The ends of the blocks that have pages of their own, and of those that are packed. */
typedef struct regions {
  double paged, packed;
  double page_bytes;
} regions;

static void place(pm_block *block, regions *ends, pm_placement placement, uint32_t position) {
  bool declared = block->declared_bytes > 0;
  bool guessed = block->guessed_size && !declared;
  double before = round_up(pm_max(0, -block->low), ends->page_bytes);
  double bytes =
      before + pm_max(block->declared_bytes, block->high + (declared ? 0 : pm_max(0, block->low)));
  bool mapped = !declared && bytes >= MMAP_THRESHOLD;
  bool staggered =
      placement == PM_PLACEMENT_STAGGERED || block->guessed_offset || (guessed && !mapped);
  double start;
  if (staggered || mapped) {
    double page = round_up(ends->paged, ends->page_bytes);
    start = page + (staggered ? (double)position * PM_STAGGER_BYTES : PM_MALLOC_ALIGNMENT);
    block->grain = ends->page_bytes;
    ends->paged = guessed ? page + round_up(start - page + bytes, GUESS_ROUNDING) +
                                GUESS_PAGES * ends->page_bytes
                          : start + bytes;
  } else {
    block->grain = PM_MALLOC_ALIGNMENT;
    start = round_up(ends->packed + (declared ? 0 : MALLOC_HEADER), block->grain);
    ends->packed = start + bytes;
  }
  block->address = start + before;
}

const pm_blocks *pm_place_blocks(pm_arena *arena, const pm_shapes *shapes, const pm_sizes *sizes,
                                 pm_placement placement, double page_bytes) {
  pm_blocks *blocks = PM_NEW(arena, pm_blocks, 1);
  for (uint32_t loop = 0; loop < shapes->binding.nest->loops.count; loop++) {
    const pm_shape *shape = pm_shape_of(shapes, loop);
    pm_levels guessed = guessed_trips(sizes, loop);
    PM_EACH(access, shape->accesses)
      add_access(arena, blocks, shape, access, guessed);
  }
  regions ends = {
      .paged = paged_region, .packed = FIRST_SMALL_BLOCK - MALLOC_HEADER, .page_bytes = page_bytes};
  for (uint32_t i = 0; i < blocks->all.count; i++) {
    pm_block *block = &blocks->all.at[i];
    place(block, &ends, placement, i);
    if (placement == PM_PLACEMENT_HEAP && block->object && block->object->grain > 0) {
      block->address = block->object->address;
      block->grain = block->object->grain;
    }
  }
  return blocks;
}
