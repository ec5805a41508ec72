// The rest is the same for every loop.  perfmodel_prepare makes the data, perfmodel_fill restores
// it, perfmodel_run runs the loop, and perfmodel_count tells its iterations.
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PUBLIC __attribute__((visibility("default")))
enum { NOWHERE_BITS = 40, PAGE_BYTES = 4096, HEAP_OFFSET = 16, STAGGER_BYTES = 320 };

typedef struct block {
  intptr_t low, high; // the bytes that are used, from its pointer
  int kind;
  uintptr_t slot; // of a row: the entry of the table that leads to it
  char *pointer;
} block;

static block *blocks;
static size_t block_count;
static void *rows; // a search tree of their numbers, by slot
static void *pointers[ARRAYS + 1];
static const long long *present_integers;

static void *nowhere(size_t number) {
  return (void *)((2 * number + 1) << NOWHERE_BITS);
}

static block *block_at(uintptr_t address) {
  size_t number = address >> NOWHERE_BITS >> 1;
  if (number >= block_count)
    abort();
  return &blocks[number];
}

static size_t new_block(void) {
  if (!(block_count & (block_count - 1)))
    blocks = realloc(blocks, (2 * block_count + 1) * sizeof *blocks);
  if (!blocks)
    abort();
  blocks[block_count] = (block){0};
  return block_count++;
}

static void perfmodel_note(const void *base, const void *start, size_t bytes, int kind) {
  block *own = block_at((uintptr_t)base);
  intptr_t low = (intptr_t)((uintptr_t)start - (uintptr_t)base);
  bool first = own->low == own->high;
  own->low = first || low < own->low ? low : own->low;
  own->high = first || low + (intptr_t)bytes > own->high ? low + (intptr_t)bytes : own->high;
  own->kind = !kind ? own->kind : !own->kind || own->kind == kind ? kind : PERFMODEL_MIXED;
}

static int compare_slots(const void *a, const void *b) {
  uintptr_t left = blocks[(size_t)a].slot, right = blocks[(size_t)b].slot;
  return (left > right) - (left < right);
}

static void *perfmodel_row(const void *slot) {
  size_t number = new_block();
  blocks[number].slot = (uintptr_t)slot;
  void **found = tsearch((void *)number, &rows, compare_slots);
  if (!found)
    abort();
  block_count -= (size_t)*found != number;
  return nowhere((size_t)*found);
}

// Reals are from 1 to 2 and integers from 1 to 127.  Mixed words pass for any of them.
static uint64_t random_word(int kind, uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  uint64_t bits = *state ^ *state >> 32;
  switch (kind) {
  case PERFMODEL_DOUBLE:
    return 0x3ff0000000000000 | bits >> 12;
  case PERFMODEL_FLOAT:
    return 0x3f8000003f800000 | (bits & 0x007fffff007fffff);
  case 1:
    return 0x0101010101010101 | (bits & 0x7f7f7f7f7f7f7f7f);
  case 2:
    return 0x0001000100010001 | (bits & 0x007f007f007f007f);
  case 4:
    return 0x0000000100000001 | (bits & 0x0000007f0000007f);
  case 8:
    return 1 | (bits & 0x7f);
  default:
    return 0x3ff000003f800000 | (bits & 0x000fffff007fffff);
  }
}

PUBLIC void perfmodel_fill(void) {
  uint64_t state = 1;
  for (block *own = blocks; own < blocks + block_count; own++)
    for (intptr_t at = own->low & -8; at < own->high; at += 8) {
      uint64_t word = random_word(own->kind, &state);
      if (own->high - own->low <= 8 && own->kind == PERFMODEL_DOUBLE) // a factor, as in Fortran
        word = bits_as(uint64_t, (double)NEAR_ONE);
      memcpy(own->pointer + at, &word, 8);
    }
  for (block *row = blocks + ARRAYS; row < blocks + block_count; row++) {
    block *table = block_at(row->slot);
    intptr_t offset = (intptr_t)(row->slot - (uintptr_t)nowhere((size_t)(table - blocks)));
    memcpy(table->pointer + offset, &row->pointer, sizeof row->pointer);
  }
}

// Numbers that shrink from call to call must not turn into slow subnormal ones.
static void flush_to_zero(void) {
#if defined __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined __aarch64__
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1U << 24);
#endif
}

// Returns the bytes of the data; negated if it exceeds MOST_BYTES, or cannot be had.  Call it once.
PUBLIC double perfmodel_prepare(const long long *integers, double most_bytes) {
  present_integers = integers;
  for (size_t i = 0; i < ARRAYS; i++)
    pointers[i] = nowhere(new_block());
  call(2, integers, pointers);
  double total = 0;
  for (size_t i = 0; i < block_count; i++)
    total += (double)blocks[i].high - (double)blocks[i].low;
  for (size_t i = 0; i < block_count; i++) {
    // An array starts where malloc puts a large block, or each at another offset; rows are packed.
    bool row = i >= ARRAYS;
    intptr_t low = blocks[i].low & (row ? -HEAP_OFFSET : -PAGE_BYTES);
    size_t offset = row ? 0 : STAGGERED ? i * STAGGER_BYTES % PAGE_BYTES : HEAP_OFFSET;
    size_t bytes = ((size_t)(blocks[i].high - low) + offset + 7) / 8 * 8;
    void *start;
    if (total > most_bytes || posix_memalign(&start, row ? HEAP_OFFSET : PAGE_BYTES, bytes + !bytes))
      return -total;
    blocks[i].pointer = (char *)((uintptr_t)start + offset - (uintptr_t)low);
    pointers[row ? ARRAYS : i] = blocks[i].pointer;
  }
  flush_to_zero();
  perfmodel_fill();
  return total;
}

PUBLIC void perfmodel_run(void *unused, uint64_t calls) {
  while (calls--)
    call(0, present_integers, pointers);
}

// Adds to COUNTS the iterations of each loop in one run.
PUBLIC void perfmodel_count(long long *counts) {
  perfmodel_counts = counts;
  call(1, present_integers, pointers);
}

int main(void) {
  long long counts[LOOPS] = {0}, most = 0;
  if (perfmodel_prepare(given_integers, 0x1p62) < 0) {
    fputs("not enough memory\n", stderr);
    return 1;
  }
  perfmodel_count(counts);
  for (int loop = 0; loop < LOOPS; loop++)
    most = counts[loop] > most ? counts[loop] : most;
  for (uint64_t calls = 1;; calls *= 2) {
    struct timespec start, end;
    perfmodel_fill();
    clock_gettime(CLOCK_MONOTONIC, &start);
    perfmodel_run(NULL, calls);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds = (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    if (seconds > 0.2)
      return printf("%g s for %lld iterations\n", seconds / (double)calls, most) < 0;
  }
}
