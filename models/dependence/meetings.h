/* Internal to dependence/: goes through the pairs of references that may touch the same data. */
#ifndef PM_DEPENDENCE_MEETINGS_H
#define PM_DEPENDENCE_MEETINGS_H

#include "dependence/pairs.h"

/* What a question makes of a pair. */
typedef enum pm_finding {
  PM_HARMLESS,  /* by its subscripts, and so is every pair like it */
  PM_EXCUSED,   /* for a reason of its own, whatever its subscripts */
  PM_FORBIDDEN, /* which ends the search */
} pm_finding;

typedef struct pm_inquiry pm_inquiry;
struct pm_inquiry {
  pm_dependences *nest;
  uint32_t loop; /* the iterations of the loops around it are the same for both references */
  /* The loops that the first and the second reference are in, or in the own body of. */
  uint32_t first, second;
  bool own_loads_first;
  pm_conditions *conditions;
  /* Is called if the two may meet.  It must not keep polynomials that it makes; NULL for none. */
  pm_finding (*weigh)(pm_inquiry *ask, pm_pair *pair);
  void *answer;
  bool exhausted; /* there were too many pairs */
};

/* Returns false if a pair is forbidden, or if there are too many. */
bool pm_inquire(pm_inquiry *ask);

/* Whether both references of PAIR only update their places, by one associative operation. */
bool pm_both_reduce_p(const pm_pair *pair);
/* For a PAIR whose order changes: excuses it if that is so, and notes in ANSWER whether it rounds
   (reordering.c). */
pm_finding pm_excuse_sums(const pm_pair *pair, pm_legality *answer);

#endif
