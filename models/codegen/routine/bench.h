/* Writes a routine as a C program that makes its own data and runs it. */
#ifndef PM_CODEGEN_ROUTINE_BENCH_H
#define PM_CODEGEN_ROUTINE_BENCH_H

#include "codegen/routine/routine.h"

typedef struct pm_bench {
  pm_indices integers;  /* the symbols whose values `perfmodel_prepare` takes, in order */
  const char *loops;    /* the functions that were made of the nest */
  uint32_t timed_lines; /* the one that is timed ends so far into them */
} pm_bench;

/* The result is void if ROUTINE then has a problem. */
pm_bench pm_write_bench(pm_routine *routine);

/* Returns the whole program.  Its `main` uses VALUES for the integers; text/bench.inc describes
   what another caller can use. */
const char *pm_bench_program(pm_arena *arena, const pm_bench *bench, const double *values,
                             bool staggered, uint32_t *last_timed_line);

#endif
