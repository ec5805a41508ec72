#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer every object gets its own chunk, so that overruns are seen. */
#if defined __SANITIZE_ADDRESS__ || defined FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { CHUNK_BYTES = 0, ALIGNMENT = 1 };
#else
enum { CHUNK_BYTES = 32 * 1024, ALIGNMENT = 8 };
#endif

struct pm_arena_chunk {
  struct pm_arena_chunk *next;
  size_t capacity;
  alignas(max_align_t) unsigned char bytes[];
};

static _Noreturn void fail(const pm_arena *arena) {
  if (arena->out_of_memory)
    arena->out_of_memory();
  abort();
}

void *pm_reserve(pm_arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
    fail(arena);
  bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (!arena->chunks || bytes > arena->capacity - arena->used) {
    size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
    struct pm_arena_chunk *chunk = arena->spare && capacity == CHUNK_BYTES ? *arena->spare : NULL;
    if (chunk)
      *arena->spare = chunk->next;
    else
      chunk = malloc(sizeof *chunk + capacity);
    if (!chunk)
      fail(arena);
    chunk->capacity = capacity;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->used = 0;
    arena->capacity = capacity;
  }
  void *object = arena->chunks->bytes + arena->used;
  arena->used += bytes;
  return object;
}

void *pm_alloc(pm_arena *arena, size_t count, size_t size) {
  void *object = pm_reserve(arena, count, size);
  return memset(object, 0, count * size);
}

void pm_arena_release(pm_arena *arena) {
  while (arena->chunks) {
    struct pm_arena_chunk *next = arena->chunks->next;
    if (arena->spare && arena->chunks->capacity == CHUNK_BYTES) {
      arena->chunks->next = *arena->spare;
      *arena->spare = arena->chunks;
    } else {
      free(arena->chunks);
    }
    arena->chunks = next;
  }
  arena->used = arena->capacity = 0;
}

pm_arena pm_arena_scratch(const pm_arena *parent) {
  return (pm_arena){.out_of_memory = parent->out_of_memory,
                    .spare = parent->spare,
                    .file_read = parent->file_read};
}

void *pm_array_push(pm_arena *arena, void *array, size_t item_size) {
  pm_any_array any;
  memcpy(&any, array, sizeof any);
  if (any.count >= any.capacity) {
    if (any.count > UINT32_MAX / 2)
      fail(arena);
    any.capacity = any.count < 2 ? 4 : any.count * 2;
    void *items = pm_alloc(arena, any.capacity, item_size);
    if (any.count)
      memcpy(items, any.at, any.count * item_size);
    any.at = items;
  }
  void *item = (char *)any.at + any.count++ * item_size;
  memcpy(array, &any, sizeof any);
  return memset(item, 0, item_size);
}
