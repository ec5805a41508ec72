/* Internal to standing/: a machine loop, and its parts in the words of the source. */
#ifndef PM_ADVICE_STANDING_SIGHT_H
#define PM_ADVICE_STANDING_SIGHT_H

#include "advice/standing/standing.h"
#include "ir/refusals.h"

typedef struct pm_sight {
  pm_arena *arena;
  const pm_timed_nest *timed;
  const pm_analysis *analysis;
  const pm_node *nodes;
  uint32_t loop, level; /* whose iterations run in it, after any interchange */
  const pm_loop *facts; /* of the machine loop */
  const pm_timed_loop *own;
  pm_timing timing; /* of an iteration, without the machine loops in it */
  const pm_code_options *options;
  pm_study *study;
  pm_dependences *tests; /* may be NULL, but for pm_origin_words and pm_find_hindrances */
  PM_ARRAY(const pm_access_shape *) accesses; /* with those of the loops unrolled into it */
} pm_sight;

/* Returns the timing of an iteration of the machine loop LOOP, without the machine loops in it. */
pm_timing pm_body_timing(const pm_timed_nest *timed, uint32_t loop);
/* Fills in SIGHT for the machine loop that holds the code of SUBJECT, with what it allocates in
   ARENA.  Returns false if there is none. */
bool pm_look_at(pm_arena *arena, const pm_standing_loop *subject, pm_sight *sight);

/* Returns " at line 7", or "" if LINE is unknown or likely to be of an inlined function. */
const char *pm_at_line(const pm_sight *sight, uint32_t line);
/* Returns TEXT with "..." for each subscript that has a counter such as I0, which the source lacks,
 * and a word for an array without a name. */
const char *pm_without_counters(pm_arena *arena, const char *text);
/* Returns the load or store NODE as "a[i + 1]". */
const char *pm_access_words(const pm_sight *sight, pm_ref node);
/* Returns the element or the variable, other than a counter, that REF is computed from in each
   iteration; or NULL. */
const char *pm_origin_words(const pm_sight *sight, pm_ref ref);
/* Returns the variables that the loop carries, other than counters; with REALS, those too. */
pm_strings pm_carried_names(const pm_sight *sight, bool reals);

/* What may keep GCC from vectorising the loop (obstacles.c). */
typedef struct pm_hindrance {
  const char *id, *text;
  uint32_t causes; /* a bit for each pm_refusal_kind that it would account for */
  bool sure;       /* it is worth telling even if GCC has not confirmed it */
} pm_hindrance;

typedef PM_ARRAY(pm_hindrance) pm_hindrances;

/* Returns them in the order in which GCC would meet them. */
pm_hindrances pm_find_hindrances(const pm_sight *sight, pm_refusal_kind refused);

#endif
