/* May a loop be split around the loops inside it, and then become the innermost in each part? */
#ifndef PM_DEPENDENCE_ORDERS_DISTRIBUTION_H
#define PM_DEPENDENCE_ORDERS_DISTRIBUTION_H

#include "dependence/dependence.h"

/* The statements on one side of a triangular inner loop, the spine, may have to stay with it. */
typedef enum pm_kept_side {
  PM_KEEPS_NOTHING,
  PM_KEEPS_BEFORE, /* an outer iteration does them just before its first one of the spine */
  PM_KEEPS_AFTER,  /* or as soon as its last one is done */
} pm_kept_side;

typedef struct pm_distribution {
  pm_legality legality;
  pm_kept_side kept;
  bool reversed;       /* the spine runs backwards */
  bool triangular;     /* the bounds of an inner loop move with the outer */
  pm_indices expanded; /* the nodes whose values are needed for each outer iteration at once */
} pm_distribution;

/* Answers for TOP.  SPINE is the loop directly inside it that statements may stay with, or 0 for
   none.  An order that is legal without one is also legal for any number of iterations at a time,
   as unroll-and-jam takes them. */
pm_distribution pm_may_distribute(pm_dependences *nest, uint32_t top, uint32_t spine);

/* Whether the node REF of NEST stays with SPINE in PLAN. */
bool pm_kept_with_p(const pm_nest *nest, const pm_distribution *plan, uint32_t spine, pm_ref ref);

#endif
