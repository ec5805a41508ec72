/* Where glibc's malloc puts blocks, and when it gives memory back to the kernel. */
#ifndef PM_PROGRAM_TIME_HEAP_H
#define PM_PROGRAM_TIME_HEAP_H

#include "program/time/spans.h"

/* The largest request that is served from the lists of recently freed blocks. */
enum { PM_SMALL_BLOCK_BYTES = 1032 };

/* Blocks of one size that follow each other. */
typedef struct pm_heap_blocks {
  pm_address_span span; /* with their headers */
  double address;       /* of the first one's data */
  double pitch, count;
  bool mapped;
  double stale_bytes; /* of each, that were the allocator's before, and so may not be zero */
} pm_heap_blocks;

typedef struct pm_heap {
  pm_arena *arena;
  double page_bytes;
  double start, top, end; /* what lies from the top to the end is free, and the heap grows there */
  double mmap_threshold, trim_threshold;
  pm_address_set holes, unmapped;
  struct pm_heap_kept *kept; /* the small blocks that were freed, by size */
  uint64_t kept_hash;
  double system_calls; /* so far */
} pm_heap;

pm_heap pm_new_heap(pm_arena *arena, double page_bytes);

/* Allocates COUNT blocks of BYTES.  ALIGNMENT may be 0. */
pm_heap_blocks pm_heap_allocate(pm_heap *heap, double bytes, double count, double alignment);
/* Frees BLOCKS, and returns the addresses that go back to the kernel. */
pm_address_span pm_heap_free(pm_heap *heap, const pm_heap_blocks *blocks);
/* Changes the one block of BLOCKS to hold BYTES, if realloc can do that without a copy.  Only a
   mapped block may move. */
bool pm_heap_resize(pm_heap *heap, pm_heap_blocks *blocks, double bytes);

/* Heaps that will answer all requests alike have the same hash. */
uint64_t pm_heap_hash(const pm_heap *heap);

#endif
