/* Times routines of the C library. */
#include "tool/calibrate/calibration.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALL_BYTES = 64, LARGE_BYTES = 8 << 10, NUMBERS = 1000 };

static void allocate(void *context, uint64_t calls) {
  for (; calls; calls--) {
    void *volatile block = malloc(*(const size_t *)context);
    free(block);
  }
}

static void read_clock(void *context, uint64_t calls) {
  (void)context;
  for (; calls; calls--)
    pm_now();
}

static void add_atomically(void *context, uint64_t calls) {
  for (; calls; calls--)
    atomic_fetch_add((atomic_ulong *)context, calls);
}

static void print_text(void *context, uint64_t calls) {
  const char *volatile word = "step";
  for (; calls; calls--)
    fprintf(context, "%s\n", word);
}

static void print_integer(void *context, uint64_t calls) {
  const char *volatile word = "step";
  for (; calls; calls--)
    fprintf(context, "%s%d\n", word, (int)(calls % NUMBERS * NUMBERS));
}

static void print_real(void *context, uint64_t calls) {
  const char *volatile word = "step";
  for (; calls; calls--)
    fprintf(context, "%s%e\n", word, M_PI * (double)(calls % NUMBERS + 1));
}

static void scan_real(void *context, uint64_t calls) {
  volatile double *sink = context;
  for (; calls; calls--)
    *sink = strtod(calls & 1 ? "3.141593e+02" : "-0.0271828", NULL);
}

void pm_ask_library(pm_calibration *calibration, FILE *nowhere) {
  static size_t sizes[] = {SMALL_BYTES, LARGE_BYTES};
  pm_library_timings *t = &calibration->timings.library;
  const struct {
    double *cycles;
    pm_trial trial;
  } wanted[] = {
      {&t->small_pair, {.run = allocate, .context = &sizes[0]}},
      {&t->large_pair, {.run = allocate, .context = &sizes[1]}},
      {&t->clock, {.run = read_clock, .context = t}},
      {&t->lock, {.run = add_atomically, .context = PM_NEW(calibration->arena, atomic_ulong, 1)}},
      {&t->text, {.run = print_text, .context = nowhere}},
      {&t->integer, {.run = print_integer, .context = nowhere}},
      {&t->real, {.run = print_real, .context = nowhere}},
      {&t->scan, {.run = scan_real, .context = PM_NEW(calibration->arena, double, 1)}}};
  for (size_t i = 0; i < PM_COUNT_OF(wanted); i++)
    if (wanted[i].trial.context)
      pm_ask(calibration, wanted[i].cycles, PM_IN_CACHE, wanted[i].trial, 1);
}
