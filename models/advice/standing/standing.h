/* Where a loop stands: why it is scalar, what bounds it, and why no advice was tried.  All of it is
   explanation, so it may rest on estimates.  Each text is a clause without a full stop. */
#ifndef PM_ADVICE_STANDING_STANDING_H
#define PM_ADVICE_STANDING_STANDING_H

#include "cpu/nest.h"
#include "dependence/study.h"

/* A loop of a nest that is not skipped. */
typedef struct pm_standing_loop {
  pm_arena *arena; /* of the results */
  const pm_timed_nest *timed;
  pm_study *study;
  uint32_t loop;
  pm_dependences *tests; /* of the study; if NULL, they are made when they are needed */
} pm_standing_loop;

typedef struct pm_scalar_reason {
  const char *id;   /* such as "carried-dependence" */
  const char *text; /* "not vectorised: a[i - 1] reads what ... (GCC: ...)" */
  const char *gcc;  /* GCC's own words, or NULL */
} pm_scalar_reason;

typedef struct pm_limit {
  const char *id;   /* such as "memory-bandwidth" */
  const char *text; /* "at 92% of one core's memory bandwidth" */
  double share;     /* of the loop's time that this alone would take */
} pm_limit;

/* From this share on, a loop is near its limit. */
#define PM_NEAR_SHARE 0.7

/* These two return zeros for a loop that has no machine code, or a machine loop inside it; the
   first also for one that runs in vectors, and the second for one whose time is a lower bound.  A
   loop that was unrolled into another has the answers of that. */
pm_scalar_reason pm_why_scalar(const pm_standing_loop *subject);
pm_limit pm_limit_of(const pm_standing_loop *subject);

/* Returns why the time of such a loop is too uncertain to price changes on, with what the user can
   give; NULL if it is not.  Advice is tried only then. */
const char *pm_why_untried(const pm_standing_loop *subject, const pm_prediction *prediction);

typedef struct pm_standing {
  pm_scalar_reason scalar;
  pm_limit limit;
  const char *untried;
  bool silenced; /* the user has turned advice off, as `untried` then says */
} pm_standing;

/* Returns all three, with what PREDICTION assumes said of the limit. */
pm_standing pm_standing_of(const pm_standing_loop *subject, const pm_prediction *prediction);

#endif
