/* Internal to this folder: what a trace has at each recorded site. */
#ifndef PM_PROGRAM_RECORD_TALLY_H
#define PM_PROGRAM_RECORD_TALLY_H

#include "program/count/count.h"

typedef struct pm_site_tally {
  pm_recorded_site *site;
  /* Where it was first met: its position there is that of a loop or a block. */
  const pm_linked *function;
  const pm_bound_sites *sites;
  uint32_t position;
  double runs;     /* calls, entries, or runs of a block */
  double amount;   /* iterations; or the runs that take its last way */
  double calls;    /* of the function that a loop or a branch is written in */
  double recorded; /* the complete passes of those entries that their recorded trips have ended */
  double doubted;  /* likewise, of the others that are rough; or such calls */
  double leeway;   /* the sum over its runs of the doubt of the fits that they rest on */
  bool shared;     /* it depends on the size of a team */
  double scale;    /* for the caller's use */
} pm_site_tally;

/* The actions of one or more calls. */
typedef struct pm_tallied_body {
  pm_action *actions;
  const pm_linked *function;
  const pm_bound_sites *sites;
  double runs, leeway; /* as for a site */
} pm_tallied_body;

typedef struct pm_tally {
  pm_arena *arena;
  pm_action *roots;
  const bool *rough;     /* by set of doubts: it has counts that are sampled or typical */
  const double *leeways; /* likewise: by how much its fits may be off */
  PM_KEYED(pm_tallied_body) bodies; /* each after those that it calls */
  PM_KEYED(pm_site_tally) sites;
} pm_tally;

pm_tally pm_start_tally(pm_arena *arena, const pm_trace *trace);
/* Counts the trace as it is now. */
void pm_count_sites(pm_tally *tally);

static inline double pm_complete_passes(const pm_action *loop) {
  return loop->iterations - ((loop->flags & PM_ACTION_ENDS_LATE) != 0);
}

#endif
