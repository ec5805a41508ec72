/* Runs each nest of kernels/nests.c as compiled, and from the facts in this program's own note, and
   requires the same bytes in memory afterwards.  Prints TAP. */
#include "tool/binary/binary.h"
#include "tool/common/tool.h"
#include "../../../kernels/nests.h"
#include "interpreter.h"

#include "base/map.h"

#include <stdio.h>
#include <string.h>

#define DECLARE(name) NEST(name);
#define ENTRY(name) {#name, name},
EACH_NEST(DECLARE)
static const struct {
  const char *name;
  NEST((*compiled));
} nests[] = {EACH_NEST(ENTRY)};

enum { ELEMENTS = NEST_N * NEST_N };

typedef struct memory {
  double a[ELEMENTS], b[ELEMENTS], c[ELEMENTS], table[NEST_N][NEST_N];
  int index[ELEMENTS];
} memory;

static memory data;
static double *rows[NEST_M];
static const double scalar = 0.7;

void pm_report(const char *format, ...) {
  printf("# %s\n", format);
}

static void reset(void) {
  uint32_t state = 1;
  memset(&data, 0, sizeof data);
  memset(table, 0, sizeof table);
  for (int i = 0; i < ELEMENTS; i++) {
    double *arrays[] = {data.a, data.b, data.c};
    for (int k = 0; k < 3; k++) {
      state = state * 1664525 + 1013904223;
      arrays[k][i] = 1 + state / 0x1p32;
    }
    data.index[i] = (int)(state >> 8) % ELEMENTS;
  }
  for (int j = 0; j < NEST_M; j++)
    rows[j] = data.a + (size_t)(j * 5 % NEST_M) * NEST_N;
}

static uint64_t outcome(void) {
  memcpy(data.table, table, sizeof table);
  return pm_hash_bytes(PM_HASH_SEED, &data, sizeof data);
}

static bool check(pm_arena *arena, const pm_binaries *self, size_t number, pm_error *error) {
  const binding bindings[] = {{"n", {NEST_N}},
                              {"m", {NEST_M}},
                              {"s", {.real = scalar}},
                              {"a", {(intptr_t)data.a}},
                              {"b", {(intptr_t)data.b}},
                              {"c", {(intptr_t)data.c}},
                              {"rows", {(intptr_t)rows}},
                              {"index", {(intptr_t)data.index}},
                              {"table", {(intptr_t)table}},
                              {NULL, {0}}};
  reset();
  uint64_t before = outcome();
  nests[number].compiled(NEST_N, NEST_M, scalar, data.a, data.b, data.c, data.index, rows);
  uint64_t expected = outcome();
  if (expected == before)
    return PM_FAIL(error, "the compiled nest changes nothing");
  reset();
  PM_EACH(stored, self->functions)
    if (pm_equal(stored->record.symbol, nests[number].name))
      PM_EACH(nest, stored->record.facts.nests)
        if (!interpret(arena, nest, bindings, error))
          return false;
  return outcome() == expected || PM_FAIL(error, "the results differ");
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_binaries self = {.arena = &arena};
  bool all = argc > 0;
  pm_read_binary(&self, argv[0]);
  printf("1..%zu\n", PM_COUNT_OF(nests));
  for (size_t i = 0; i < PM_COUNT_OF(nests); i++) {
    pm_error error;
    bool same = check(&arena, &self, i, &error);
    printf("%s - %s: %s\n", same ? "ok" : "not ok", pm_base_name(argv[0]), nests[i].name);
    if (!same)
      printf("# %s\n", error.message);
    all &= same;
  }
  pm_arena_release(&arena);
  return !all;
}
