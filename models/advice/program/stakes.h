/* Internal to this folder: the loops of a run as subjects of advice, and what changes do to them.
 */
#ifndef PM_ADVICE_PROGRAM_STAKES_H
#define PM_ADVICE_PROGRAM_STAKES_H

#include "advice/change/subject.h"
#include "advice/pages/run.h"
#include "advice/program/ranking.h"
#include "result/kinds.h"

/* A loop with less of the time is not asked about. */
#define PM_HOT_SHARE 0.01

/* The own time of one loop, in the entries to its leaf that were timed alike. */
typedef struct pm_stake {
  const pm_leaf_time *entries;
  const pm_timed_function *function;
  uint32_t loop;   /* in its nest */
  uint32_t source; /* the position of the loop in the pm_program_time; UINT32_MAX if it has none */
  double seconds;
  pm_factors doubt;          /* of those */
  const pm_subject *subject; /* NULL unless it is an innermost machine loop */
  bool tried;                /* changes may be proposed for it */
} pm_stake;

typedef struct pm_stakes {
  const pm_program_time *time;
  pm_timer *timer;
  PM_ARRAY(pm_stake) all; /* those of the same entries follow each other */
  pm_map sources;         /* a copy of a loop -> 1 + the position of that loop */
} pm_stakes;

/* ---- stakes.c ---- */

/* Returns the stakes of the run that TIMER has timed as TIME, in the timer's arena. */
pm_stakes pm_stakes_of(pm_timer *timer, const pm_program_time *time);
/* Returns where COPY, a loop of the run, stands; in ARENA. */
pm_standing pm_standing_of_copy(pm_arena *arena, const pm_stakes *stakes, const pm_loop_copy *copy);
pm_standing_loop pm_standing_loop_of(pm_arena *arena, const pm_subject *subject);

/* ---- hot.c ---- */

/* Returns where the hot loops stand, in ARENA.  ADVISED is by their positions. */
pm_hot_loops pm_hot_loops_of(pm_arena *arena, const pm_stakes *stakes, const bool *advised);

/* ---- pricing.c ---- */

/* A change to the program.  It is made at a loop, or felt by many, or found in the run. */
typedef struct pm_change {
  pm_advice_id id;
  pm_place place;
  const char *text;
  uint64_t key;               /* equal for the same change */
  int source;                 /* the loop that asks for it, or -1 */
  pm_wide_change wide;        /* for a kind that has an applier */
  const pm_run_change *saves; /* or NULL */
} pm_change;

enum { PM_WORST, PM_LIKELY, PM_BEST, PM_OUTCOMES };

/* A stake after some changes. */
typedef struct pm_changed_stake {
  const pm_subject *subject; /* NULL if no further change can be priced on it */
  double left[PM_OUTCOMES];  /* the share of its time */
  bool rewritten, reordered; /* the user has edited it; has changed the order of its iterations */
} pm_changed_stake;

/* The program after some changes. */
typedef struct pm_changed_program {
  pm_changed_stake *stakes;
  double kept[PM_OUTCOMES], paged[PM_OUTCOMES]; /* seconds saved by allocations, and by pages */
} pm_changed_program;

pm_changed_program pm_unchanged_program(pm_arena *arena, const pm_stakes *stakes);
/* Sets OUT to what the kind ID proposes for the stake AT of PROGRAM, in ARENA.  Returns false if it
   has nothing to say. */
bool pm_change_for(pm_arena *arena, const pm_stakes *stakes, const pm_changed_program *program,
                   uint32_t at, pm_advice_id id, pm_change *out);
/* Returns PROGRAM after CHANGE, in ARENA. */
pm_changed_program pm_make_change(pm_arena *arena, const pm_stakes *stakes,
                                  const pm_changed_program *program, const pm_change *change);
/* Returns the gain of the whole run from FROM to TO, which has further changes. */
pm_gain pm_gain_between(const pm_stakes *stakes, const pm_changed_program *from,
                        const pm_changed_program *to);

#endif
