/* Arrays lie as glibc's malloc puts them: a large one 16 bytes into a page of its own, and a small
   one after the one before.  Or else each starts 320 bytes further into a page than the one before,
   so that streams use different cache sets.  The arrays move between passes, so that no result
   rests on one choice of physical pages. */
#include "data.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  STAGGER_BYTES = 320,
  HEAP_ALIGNMENT = 16,
  HEAP_HEADER_BYTES = 8,
  LARGE_BLOCK_BYTES = 128 << 10,
  MOVE_BYTES = 5 << 20,          /* from one pass to the next */
  ROOM_BYTES = 64 << 20,         /* to move in */
  PATTERN_BYTES = 1 << 20,       /* too long for a branch predictor to learn */
  PATTERN_SHIFT_BYTES = 40 << 10 /* from one array to the next, so that they differ */
};

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 32;
}

static double next_real(uint64_t *state) {
  return 1 + (double)(next_random(state) >> 9) / (1 << 23);
}

#define FILL(type, pattern, value)                                                                 \
  for (size_t i = 0; i < PATTERN_BYTES / sizeof(type); i++)                                        \
  ((type *)(pattern))[i] = (type)(value)

static const char *make_pattern(pm_arena *arena, timed_kind kind) {
  void *pattern = pm_alloc(arena, PATTERN_BYTES, 1);
  uint64_t state = kind;
  if (kind == TIMED_DOUBLE)
    FILL(double, pattern, next_real(&state));
  else if (kind == TIMED_FLOAT)
    FILL(float, pattern, next_real(&state));
  else if (kind == TIMED_LONG)
    FILL(long, pattern, next_random(&state) >> 22);
  else if (kind == TIMED_INT)
    FILL(int, pattern, next_random(&state) >> 22);
  else if (kind == TIMED_SHORT)
    FILL(short, pattern, next_random(&state) >> 22);
  else
    FILL(uint8_t, pattern, next_random(&state) >> 24);
  return pattern;
}

static size_t round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/* Sets the OFFSETS of the arrays of ONE from a page boundary, and returns the bytes of them all. */
static size_t lay_out(const timed_case *one, size_t page_bytes, size_t *offsets) {
  size_t end = 0;
  for (uint32_t i = 0, arrays = 0; i < one->count; i++) {
    if (!one->bytes[i])
      continue;
    offsets[i] =
        one->placement != TIMED_HEAP ? round_up(end, page_bytes) + (size_t)STAGGER_BYTES * arrays++
        : one->bytes[i] >= LARGE_BLOCK_BYTES ? round_up(end, page_bytes) + HEAP_ALIGNMENT
                                             : round_up(end + HEAP_HEADER_BYTES, HEAP_ALIGNMENT);
    end = offsets[i] + one->bytes[i];
  }
  return end;
}

bool timed_map_data(pm_arena *arena, const timed_cases *cases, timed_data *data, pm_error *error) {
  size_t offsets[TIMED_MAX_ARGUMENTS];
  size_t bytes = 0;
  data->page_bytes = (size_t)sysconf(_SC_PAGESIZE);
  PM_EACH(one, *cases) {
    size_t needed = lay_out(one, data->page_bytes, offsets) + ROOM_BYTES;
    bytes = needed > bytes ? needed : bytes;
  }
  data->start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data->start == MAP_FAILED)
    return PM_FAIL(error, "cannot map %zu bytes: %s", bytes, strerror(errno));
  madvise(data->start, bytes, cases->at->placement == TIMED_HUGE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  for (size_t at = 0; at < bytes; at += data->page_bytes)
    data->start[at] = 1;
  for (int kind = TIMED_VALUE + 1; kind < TIMED_KINDS; kind++)
    data->patterns[kind] = make_pattern(arena, kind);
  return true;
}

static void fill(char *array, size_t bytes, const char *pattern, size_t from) {
  for (size_t done = 0; done < bytes; from = 0) {
    size_t piece = bytes - done < PATTERN_BYTES - from ? bytes - done : PATTERN_BYTES - from;
    memcpy(array + done, pattern + from, piece);
    done += piece;
  }
}

void timed_place_arrays(const timed_data *data, timed_case *one, uint32_t pass) {
  size_t offsets[TIMED_MAX_ARGUMENTS];
  char *base = data->start + (size_t)pass * (MOVE_BYTES + data->page_bytes) % ROOM_BYTES;
  lay_out(one, data->page_bytes, offsets);
  for (uint32_t i = 0; i < one->count; i++)
    if (one->bytes[i]) {
      one->arguments[i].array = base + offsets[i];
      fill(base + offsets[i], one->bytes[i], data->patterns[one->kinds[i]],
           (size_t)i * PATTERN_SHIFT_BYTES % PATTERN_BYTES);
    }
}
