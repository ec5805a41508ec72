/* glibc's malloc with its default settings on a 64-bit system, as mallopt(3) describes them.

   A block takes its bytes and a header of 8, rounded up to 16.  It comes from the first of:
   1. the last seven freed blocks of that size, if it is small;
   2. the smallest hole that it fits, or else the top of the heap;
   3. a mapping of its own, if it reaches the mmap threshold, which starts at 128 KiB;
   4. the top, after the heap has grown by what is lacking and 128 KiB more.
   Freeing a mapped block of up to 32 MiB raises the mmap threshold to its size, and the trim
   threshold to twice that.  A top that exceeds the trim threshold is cut back to 128 KiB.

   So an array of 1 MiB that is allocated and freed again and again is mapped the first time, grows
   the heap the second time, and from then on costs nothing.  Three such arrays together exceed the
   trim threshold of 2 MiB, and go back to the kernel each time.

   All threads are taken to share one heap, and blocks that libraries allocate are not seen. */
#include "program/time/heap.h"

#include "base/number.h"

#include <math.h>

enum {
  HEADER = 8,
  GRAIN = 16,
  LEAST_BLOCK = 32,
  KEPT_SIZES = (PM_SMALL_BLOCK_BYTES + HEADER) / GRAIN + 1,
  KEPT_OF_A_SIZE = 7,
  OWN_BYTES = 656, /* at the start of the heap, for those lists */
  TOP_PAD = 128 << 10,
  FIRST_THRESHOLD = 128 << 10,
  LAST_THRESHOLD = 32 << 20,
  TRIMMING_BLOCK = 64 << 10, /* freeing less, with its free neighbours, never trims */
  MAX_HOLES_TRIED = 256,
};

/* Any will do that are far apart, and exact in a double. */
static const double heap_start = 0x1p48, mappings_start = 0x1p50, mappings_end = 0x1p52;

struct pm_heap_kept {
  double starts[KEPT_OF_A_SIZE];
  uint32_t count;
};

static double round_up(double bytes, double unit) {
  return ceil(bytes / unit) * unit;
}

static double size_for(double bytes) {
  return pm_max(LEAST_BLOCK, round_up(bytes + HEADER, GRAIN));
}

pm_heap pm_new_heap(pm_arena *arena, double page_bytes) {
  pm_heap heap = {.arena = arena,
                  .page_bytes = page_bytes,
                  .start = heap_start,
                  .top = heap_start + OWN_BYTES,
                  .end = heap_start + round_up(OWN_BYTES + TOP_PAD + LEAST_BLOCK, page_bytes),
                  .mmap_threshold = FIRST_THRESHOLD,
                  .trim_threshold = FIRST_THRESHOLD,
                  .kept = PM_NEW(arena, struct pm_heap_kept, KEPT_SIZES)};
  pm_add_addresses(arena, &heap.unmapped, (pm_address_span){mappings_start, mappings_end});
  return heap;
}

/* Returns the list for COUNT blocks of SIZE, or NULL if such are not kept. */
static struct pm_heap_kept *kept_of(const pm_heap *heap, double size, double count) {
  return count == 1 && size / GRAIN < KEPT_SIZES ? &heap->kept[(int)(size / GRAIN)] : NULL;
}

/* The kernel takes the highest addresses that are free. */
static pm_address_span map(pm_heap *heap, double bytes) {
  const pm_address_set *gaps = &heap->unmapped;
  double high = gaps->count ? gaps->at[0].high : mappings_start;
  for (uint32_t i = gaps->count; i-- > 0 && gaps->count - i <= MAX_HOLES_TRIED;)
    if (gaps->at[i].high - gaps->at[i].low >= bytes) {
      high = gaps->at[i].high;
      break;
    }
  pm_address_span span = {high - bytes, high};
  pm_remove_addresses(heap->arena, &heap->unmapped, span);
  return span;
}

/* Returns the start of the smallest hole with room for BYTES, or 0. */
static double best_hole(const pm_heap *heap, double bytes) {
  double start = 0;
  double least = INFINITY;
  for (uint32_t i = 0; i < heap->holes.count && i < MAX_HOLES_TRIED; i++) {
    double room = heap->holes.at[i].high - heap->holes.at[i].low;
    if (room >= bytes && room < least) {
      least = room;
      start = heap->holes.at[i].low;
    }
  }
  return start;
}

/* Takes the heap up to HIGH for COUNT blocks, which may make it grow as often. */
static void raise_top(pm_heap *heap, double high, double count) {
  heap->top = high;
  if (high + LEAST_BLOCK <= heap->end)
    return;
  double end = round_up(high + LEAST_BLOCK + TOP_PAD, heap->page_bytes);
  heap->system_calls += pm_min(count, floor((end - heap->end) / TOP_PAD));
  heap->end = end;
}

pm_heap_blocks pm_heap_allocate(pm_heap *heap, double bytes, double count, double alignment) {
  double size = size_for(bytes);
  alignment = pm_max(alignment, GRAIN);
  double slack = alignment > GRAIN ? alignment + LEAST_BLOCK : 0;
  pm_heap_blocks blocks = {.pitch = count > 1 ? round_up(size, alignment) : size, .count = count};
  double all = blocks.pitch * count;
  struct pm_heap_kept *kept = slack > 0 ? NULL : kept_of(heap, size, count);
  double start = kept && kept->count ? kept->starts[--kept->count] : 0;
  if (kept && start > 0)
    heap->kept_hash ^= pm_hash_address(kept->count, start);
  else
    start = best_hole(heap, all + slack);
  blocks.mapped = start == 0 && size + slack >= heap->mmap_threshold &&
                  heap->top + all + slack + LEAST_BLOCK > heap->end;
  if (blocks.mapped) {
    blocks.pitch = round_up(size + slack + HEADER, heap->page_bytes);
    blocks.span = map(heap, blocks.pitch * count);
    blocks.address = round_up(blocks.span.low + GRAIN, alignment);
    heap->system_calls += count;
    return blocks;
  }
  blocks.address = round_up((start > 0 ? start : heap->top) + GRAIN, alignment);
  blocks.span = (pm_address_span){blocks.address - GRAIN, blocks.address - GRAIN + all};
  blocks.stale_bytes = bytes;
  if (start > 0) {
    pm_remove_addresses(heap->arena, &heap->holes, blocks.span);
    return blocks;
  }
  /* Of a block that makes the heap grow, calloc clears only what was there before. */
  if (count == 1)
    blocks.stale_bytes = pm_min(bytes, heap->end - heap->top);
  else
    blocks.stale_bytes = pm_min(bytes, TOP_PAD);
  pm_add_addresses(heap->arena, &heap->holes, (pm_address_span){heap->top, blocks.span.low});
  raise_top(heap, blocks.span.high, count);
  return blocks;
}

/* Joins SPAN with the free memory around it, and returns what the heap then shrinks by. */
static pm_address_span give_up(pm_heap *heap, pm_address_span span) {
  pm_add_addresses(heap->arena, &heap->holes, span);
  span = pm_span_around(&heap->holes, span.low);
  double joined = (span.high == heap->top ? heap->end : span.high) - span.low;
  if (span.high == heap->top) {
    pm_remove_addresses(heap->arena, &heap->holes, span);
    heap->top = span.low;
  }
  pm_address_span cut = {round_up(heap->top + LEAST_BLOCK + TOP_PAD + 1, heap->page_bytes),
                         heap->end};
  if (joined < TRIMMING_BLOCK || heap->end - heap->top < heap->trim_threshold ||
      cut.low >= cut.high)
    return (pm_address_span){0};
  heap->end = cut.low;
  heap->system_calls++;
  return cut;
}

pm_address_span pm_heap_free(pm_heap *heap, const pm_heap_blocks *blocks) {
  if (blocks->mapped) {
    if (blocks->pitch > heap->mmap_threshold && blocks->pitch < LAST_THRESHOLD) {
      heap->mmap_threshold = blocks->pitch;
      heap->trim_threshold = 2 * blocks->pitch;
    }
    heap->system_calls += blocks->count;
    pm_add_addresses(heap->arena, &heap->unmapped, blocks->span);
    return blocks->span;
  }
  struct pm_heap_kept *kept = kept_of(heap, blocks->pitch, blocks->count);
  if (!kept || kept->count == KEPT_OF_A_SIZE)
    return give_up(heap, blocks->span);
  heap->kept_hash ^= pm_hash_address(kept->count, blocks->span.low);
  kept->starts[kept->count++] = blocks->span.low;
  return (pm_address_span){0};
}

bool pm_heap_resize(pm_heap *heap, pm_heap_blocks *blocks, double bytes) {
  pm_address_span old = blocks->span;
  double size = size_for(bytes);
  pm_address_span span = {old.low, old.low + size};
  if (blocks->mapped) {
    pm_add_addresses(heap->arena, &heap->unmapped, old);
    span = map(heap, round_up(size + HEADER, heap->page_bytes));
    heap->system_calls++;
  } else if (span.high < old.high) {
    give_up(heap, (pm_address_span){span.high, old.high});
  } else if (old.high == heap->top && span.high + LEAST_BLOCK <= heap->end) {
    heap->top = span.high;
  } else if (pm_span_around(&heap->holes, old.high).high >= span.high) {
    pm_remove_addresses(heap->arena, &heap->holes, span);
  } else if (old.high == heap->top && size < heap->mmap_threshold && best_hole(heap, size) == 0) {
    raise_top(heap, span.high, 1); /* the new block follows the old one, and they are joined */
  } else {
    return false;
  }
  blocks->address += span.low - old.low;
  blocks->span = span;
  blocks->pitch = span.high - span.low;
  return true;
}

uint64_t pm_heap_hash(const pm_heap *heap) {
  uint64_t hash = pm_hash_mix(pm_hash_mix(heap->holes.hash, heap->unmapped.hash), heap->kept_hash);
  return pm_hash_address(pm_hash_address(pm_hash_address(hash, heap->top), heap->end),
                         heap->mmap_threshold);
}
