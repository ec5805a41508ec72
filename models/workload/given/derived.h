/* What a whole program tells about the way in which one of its nests runs.  It is an estimate, and
   what the user gives overrides it.  program/time makes it, and pm_workload_of reads it. */
#ifndef PM_WORKLOAD_GIVEN_DERIVED_H
#define PM_WORKLOAD_GIVEN_DERIVED_H

#include "ir/facts.h"
#include "recorded/observed.h"

/* The value of a node.  The symbols follow from such values, even if none is their own. */
typedef struct pm_derived_value {
  pm_ref node;
  uint32_t object; /* a number for the variable or allocation that it points into, or 0 */
  double value;    /* or its offset in that; may be NaN */
  /* Of that object, or 0: its size, and its address, which is right up to a multiple of `grain`. */
  double bytes, address, grain;
} pm_derived_value;

/* The distinct bytes that a thread touches from one use of a line of an object to the next. */
typedef struct pm_reuse {
  uint32_t object; /* 0 for all that are not listed */
  double bytes;
  double far_share, far_bytes; /* the share of the lines for which it is this much instead */
} pm_reuse;

typedef PM_ARRAY(pm_reuse) pm_reuses;

typedef struct pm_derived_loop {
  double trips; /* on average; NaN if unknown */
  /* It calls functions of the program, so the nest cannot tell what stays in the caches from one of
     its iterations to the next. */
  bool calls;
  bool doubtful;    /* its trips are fitted to recorded runs, and may be far off */
  pm_reuses reuses; /* on entry, if it is an outermost one among those that do not call */
  const pm_observed_loop *observed; /* in recorded runs, or NULL */
} pm_derived_loop;

typedef struct pm_derived {
  const pm_nest *nest; /* as it is stored */
  PM_ARRAY(pm_derived_value) values;
  pm_derived_loop *loops;
  double *weights; /* by node: that of a guard, or NaN */
} pm_derived;

/* Those of some nests of one function.  A PM_ARRAY. */
typedef struct pm_derived_nests {
  pm_derived *at;
  uint32_t count, capacity;
} pm_derived_nests;

/* Returns one for NEST that tells nothing yet. */
pm_derived pm_start_derived(pm_arena *arena, const pm_nest *nest);

/* Returns what ALL, which may be NULL, tell about NEST; or NULL.  NEST may be a changed copy of
   theirs: then its symbols are found by their names, and its loops by their places. */
const pm_derived *pm_derived_for(pm_arena *arena, const pm_derived_nests *all, const pm_nest *nest);

#endif
