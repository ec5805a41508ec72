/* The changes that matter most to a whole run, each priced on all of it. */
#ifndef PM_ADVICE_PROGRAM_RANKING_H
#define PM_ADVICE_PROGRAM_RANKING_H

#include "advice/standing/standing.h"
#include "program/time/times.h"
#include "result/advice_ids.h"

typedef struct pm_gain {
  double speedup, range[2];
} pm_gain;

typedef struct pm_ranked_change {
  pm_advice_id id;
  pm_place place;   /* of a change that many loops feel, the one that asks for it most */
  const char *text; /* what to do, and any condition */
  pm_gain gain;     /* of the whole run */
  /* Likewise with all earlier changes that stand instead of no other; zeros for one that does. */
  pm_gain together;
  int instead_of;          /* the position of an earlier change that takes its gain away, or -1 */
  uint32_t faster, slower; /* loops of the source */
} pm_ranked_change;

typedef PM_ARRAY(pm_ranked_change) pm_ranked_changes;

/* Where a hot loop stands. */
typedef struct pm_hot_loop {
  uint32_t loop;  /* its position in the pm_program_time */
  double seconds; /* without the machine loops that run within it */
  pm_standing standing;
  bool advised; /* a listed change makes it faster */
} pm_hot_loop;

typedef PM_ARRAY(pm_hot_loop) pm_hot_loops;

typedef struct pm_program_advice {
  pm_ranked_changes changes; /* the greatest gain first, each priced alone */
  /* These pay only once those are made, and each is priced on what is left by then. */
  pm_ranked_changes followups;
  pm_hot_loops hot; /* the most seconds first */
} pm_program_advice;

/* Returns the advice for the run that was timed as TIME.  It lives in ARENA. */
pm_program_advice pm_advise_program(pm_arena *arena, const pm_program_time *time);

#endif
