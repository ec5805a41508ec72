/* Chooses, among the machine loops made of a source loop, those that do its work. */
#ifndef PM_CORE_VERSIONS_H
#define PM_CORE_VERSIONS_H

#include "core/incore.h"

/* What is known of the way the loop runs. */
typedef struct pm_run {
  double trips;      /* counting those of an outer loop that are interleaved with them */
  bool unit_strides; /* its symbolic strides are one element */
  bool innermost;    /* no machine loop runs inside it */
  double load_bytes, store_bytes;       /* per iteration, for a library call in its place */
  double read_back_after, carried_over; /* iterations, as in pm_recurrence */
} pm_run;

typedef struct pm_code {
  const pm_version *main; /* NULL if the loop has no machine code of its own */
  pm_core_time core;      /* per source iteration, all parts together */
  double iterations_per_pass;
  const char *library;
  uint32_t transforms;
} pm_code;

pm_code pm_choose_code(pm_arena *arena, const pm_function *function, const pm_loop *loop,
                       const pm_machine *machine, const pm_run *run);

#endif
