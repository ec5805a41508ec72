/* The time that a pass of a machine loop takes in the steady state, transfers apart. */
#ifndef PM_CORE_INCORE_H
#define PM_CORE_INCORE_H

#include "core/chains.h"
#include "core/costs.h"

/* The part of the core that takes the longest. */
typedef enum pm_core_cause {
  PM_CAUSE_PORTS,
  PM_CAUSE_FRONT_END,
  PM_CAUSE_LOADS,
  PM_CAUSE_STORES,
  PM_CAUSE_CALLS,
  PM_CAUSE_CHAIN,
} pm_core_cause;

/* Cycles or counts per pass of one thread, unless scaled. */
typedef struct pm_core_time {
  double ports; /* of the busiest ports, loads apart */
  double front_end;
  double chain;           /* of the longest loop-carried dependency */
  double loads;           /* the part that does not overlap with transfers on some machines */
  double stores;          /* of L1's write bandwidth */
  double store_ports;     /* of the ports, for the stores alone */
  double calls;           /* in library functions, and instructions that nothing runs beside */
  double optional_calls;  /* of that, under conditions */
  double slower_calls;    /* what other arguments may add to that */
  double chained_loads;   /* loads on that dependency whose address comes from it */
  double fetch, crowding; /* further limits, which the textbook model leaves out */
  double worst_fetch;     /* if its address is unknown, and it crosses from one block to the next */
  double round_trip;      /* from a load to a store, and back if that fed it; never scaled */
  double failed_trip;     /* likewise if it fed only a part */
  double flops;
  double unknown;        /* instructions that have only their class's cost */
  double slots, waiting; /* what it takes of the core's window, and of its scheduler */
  double optional_slots, skipped_slots; /* under conditions: those counted, and the others */
  double branches;                      /* conditional ones, beside that of the loop itself */
  double branch_depth; /* from the start of a pass to the latest of those; never scaled */
  double load_bytes, store_bytes;
  double vector_load_bytes, vector_store_bytes;
  uint32_t vector_bytes;      /* of its widest access; never scaled */
  bool latency_bound;         /* the chain is more than the loop counter's one cycle a pass */
  bool reloads;               /* it loads what an earlier pass has stored */
  bool foreign;               /* the machine cannot run some instruction */
  bool predicated;            /* its last pass masks the lanes that are left over */
  const char *unknown_callee; /* "" for a call through a pointer */
  bool inline_asm;
  pm_core_cause cause;
} pm_core_time;

/* What each instruction of a version adds to that time. */
typedef struct pm_core_trace {
  pm_link_cost *links;
  pm_pressure *so_far; /* the demands of the instruction and all before it */
} pm_core_trace;

/* The conditions under which a pass runs. */
typedef struct pm_core_use {
  bool innermost;   /* its instructions are the whole loop body */
  uint32_t threads; /* that run the same loop on the core; 0 for the machine's `smt` */
  /* The latency of each of its loads in turn.  The last holds for the rest; with none, L1's does.
   */
  pm_numbers load_cycles;
} pm_core_use;

/* Times a pass of VERSION, and fills in TRACE unless that is NULL. */
pm_core_time pm_core_time_of(pm_arena *arena, const pm_function *function,
                             const pm_version *version, const pm_machine *machine, pm_core_use use,
                             pm_core_trace *trace);

static inline double pm_threads_of(const pm_machine *machine, pm_core_use use) {
  return use.threads ? use.threads : pm_smt(machine);
}

/* Whether FORM reads and writes memory in one step that no other core can come between. */
bool pm_atomic_form_p(const pm_machine *machine, const pm_form *form);
/* Returns what a call to CALLEE adds to a pass, or NaN. */
double pm_loop_call_cycles(const pm_machine *machine, const char *callee);

/* Returns ECM's T_OL: all the in-core time that overlaps with transfers. */
double pm_overlapping_time(const pm_core_time *time);
/* Returns the time that the instructions would take if none waited for another. */
double pm_busy_time(const pm_core_time *time);

/* Adds SCALE times PART to SUM, whose cause may change by that. */
void pm_core_time_add(pm_core_time *sum, double scale, const pm_core_time *part);

#endif
