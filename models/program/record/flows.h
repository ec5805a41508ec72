/* Internal to this folder: the state in which dumps become a recorded run. */
#ifndef PM_PROGRAM_RECORD_FLOWS_H
#define PM_PROGRAM_RECORD_FLOWS_H

#include "program/record/record.h"

#include "program/link/linkage.h"

typedef struct pm_known_function {
  pm_unit_function *function;
  pm_skeleton as_stored; /* with the loops that the probes are of */
  pm_site_keys keys;
} pm_known_function;

typedef struct pm_call_site {
  pm_known_function *caller;
  uint32_t statement;
} pm_call_site;

/* The calls from one function of the source to another. */
typedef struct pm_call_edge {
  pm_recorded_function *from, *to;
  double calls;
  uint32_t next; /* 1 + the position of another from the same, or 0 */
} pm_call_edge;

typedef struct pm_flow {
  pm_arena *arena;
  const pm_dumps *dumps;
  pm_linkage *linkage;
  pm_recording *run;
  PM_KEYED(pm_known_function *) known; /* by id */
  PM_KEYED(pm_call_site) call_sites;
  PM_KEYED(pm_call_edge) edges;
  pm_map first_edges; /* by function -> 1 + position */
  pm_map states;      /* likewise: 1 while it is being searched, and then 2 */
  /* Of the context at hand. */
  const pm_known_function *own;
  pm_caller caller;
  double *counts[PM_PROBE_KINDS]; /* by the index of a probe; NaN without one */
  double *runs, **ways, *entries;
} pm_flow;

static inline double pm_count_or(const pm_flow *f, pm_probe_kind kind, uint32_t index,
                                 double otherwise) {
  return isnan(f->counts[kind][index]) ? otherwise : f->counts[kind][index];
}

/* ---- flows.c ---- */

/* Sets the counts, runs, ways and entries of F to those of CONTEXT.  They are kept in SCRATCH. */
void pm_follow_flow(pm_flow *f, pm_arena *scratch, const pm_counted *context);

/* ---- contexts.c ---- */

/* Adds CONTEXT, which is of the function F->own, to the sites of the run. */
void pm_add_context(pm_flow *f, const pm_counted *context);

#endif
