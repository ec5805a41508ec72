/* usage: PROGRAM TEST positive|signed

   Runs one of TSVC's loops on small whole numbers, whose sums are exact in any order. */
#include "tsvc.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

real_t a[LEN_1D], b[LEN_1D], c[LEN_1D], d[LEN_1D], e[LEN_1D], x[LEN_1D];
real_t flat_2d_array[LEN_2D * LEN_2D], *restrict xx, *yy;
square aa, bb, cc, tt;
int indx[LEN_1D];

static real_t pointed_to[LEN_1D];
static bool positive;

#define ARRAY(name)                                                                                \
  { (real_t *)(name), sizeof(name) / sizeof(real_t) }
static const struct array {
  real_t *at;
  size_t count;
} arrays[] = {ARRAY(a),  ARRAY(b),  ARRAY(c),  ARRAY(d),  ARRAY(e),          ARRAY(x),
              ARRAY(aa), ARRAY(bb), ARRAY(cc), ARRAY(tt), ARRAY(pointed_to), ARRAY(flat_2d_array)};
static const struct array *const arrays_end = arrays + sizeof arrays / sizeof *arrays;

static int below(unsigned count) {
  static unsigned state;
  state = state * 1664525 + 1013904223;
  return (int)((state >> 16) % count);
}

void init(int **permutation, real_t *first, real_t *second) {
  static int places[LEN_1D];
  for (const struct array *array = arrays; array < arrays_end; array++)
    for (size_t i = 0; i < array->count; i++)
      array->at[i] = (real_t)((1 + below(4)) * (positive || below(2) ? 1 : -1));
  for (int i = 0; i < LEN_1D; i++) {
    indx[i] = 1 + below(4);
    places[i] = i - i % 5 + (2 * i + 3) % 5;
  }
  xx = pointed_to;
  *permutation = places;
  *first = 1;
  *second = 2;
}

void observe(real_t value) {
  fwrite(&value, sizeof value, 1, stdout);
}

void check_status(int status) {
  if (status)
    exit(100 + status);
}

void run(real_t (*test)(struct args_t *), const char *name, void *arguments) {
  (void)name;
  observe(test(&(struct args_t){arguments}));
  for (const struct array *array = arrays; array < arrays_end; array++)
    fwrite(array->at, sizeof(real_t), array->count, stdout);
}

int main(int argc, char **argv) {
  positive = strcmp(argv[2], "positive") == 0;
  return tests[strtol(argv[1], NULL, 10)](argc, argv);
}
