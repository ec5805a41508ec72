/* The time that a machine loop takes when all its data is in L1. */
#ifndef PM_CPU_INCORE_H
#define PM_CPU_INCORE_H

#include "machine/machine.h"

/* Cycles per pass, unless scaled. */
typedef struct pm_core_time {
  double ports; /* of the busiest ports, loads apart */
  double front_end;
  double chain;         /* of the longest loop-carried dependency */
  double loads;         /* the part that does not overlap with transfers on some machines */
  double stores;        /* of L1's write bandwidth */
  double store_ports;   /* of the ports, for the stores alone */
  double calls;         /* in library functions */
  double chained_loads; /* loads on that dependency whose address comes from it */
  double flops;
  bool latency_bound;         /* the chain is more than the loop counter's one cycle a pass */
  bool typical;               /* some instruction has only its class's cost */
  const char *unknown_callee; /* "" for a call through a pointer */
  bool inline_asm;
} pm_core_time;

/* INNERMOST says whether the version's instructions are the whole loop body. */
pm_core_time pm_core_time_of(pm_arena *arena, const pm_function *function,
                             const pm_version *version, const pm_machine *machine, bool innermost);

/* Returns ECM's T_OL: all the in-core time that overlaps with transfers. */
double pm_overlapping_time(const pm_core_time *time);

/* Returns the least time in which ports can meet the COUNT DEMANDS, if each may use any port of
   its set. */
double pm_port_bound(const pm_demand *demands, uint32_t count);

#endif
