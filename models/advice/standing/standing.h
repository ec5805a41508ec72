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
  const char
      *brief; /* the text without those, and with only as many obstacles as fit a line or two */
} pm_scalar_reason;

typedef struct pm_limit {
  const char *id;    /* such as "memory-bandwidth" */
  const char *text;  /* "at 92% of one core's memory bandwidth" */
  double share;      /* of the loop's time that this alone would take */
  const char *brief; /* the text without a bound that is far off */
} pm_limit;

/* From this share on, a loop is near its limit. */
#define PM_NEAR_SHARE 0.7

/* These two return zeros for a loop without machine code; the first also for one that runs in
   vectors, and the second for one whose time is a lower bound.  They are of the loop's own body,
   without the machine loops in it.  A loop that was unrolled into another has the answers of that.
 */
pm_scalar_reason pm_why_scalar(const pm_standing_loop *subject);
pm_limit pm_limit_of(const pm_standing_loop *subject);

/* Returns why the time of an innermost machine loop is too uncertain to price changes on, with what
   the user can give; NULL if it is not.  Advice is tried only then. */
const char *pm_why_untried(const pm_standing_loop *subject, const pm_prediction *prediction);

typedef struct pm_standing {
  pm_scalar_reason scalar;
  pm_limit limit;
  const char *untried;
  bool silenced; /* the user has turned advice off, as `untried` then says */
} pm_standing;

/* Returns all three, with what PREDICTION assumes said of the limit.  A loop around machine loops
 * has them only if its own body takes a good part of its time. */
pm_standing pm_standing_of(const pm_standing_loop *subject, const pm_prediction *prediction);
/* Returns them for such a loop, whatever that part is. */
pm_standing pm_standing_around(const pm_standing_loop *subject);

#endif
