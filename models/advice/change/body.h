/* Internal to advice/: the work of an iteration, without its addresses and counters. */
#ifndef PM_ADVICE_CHANGE_BODY_H
#define PM_ADVICE_CHANGE_BODY_H

#include "advice/change/variant.h"

typedef struct pm_step {
  pm_ref same_as; /* the node that has its value: itself, or an earlier load or store */
  const pm_access_shape *access;
  uint32_t uses;
  bool varies;  /* from one iteration to the next */
  bool needed;  /* for a store or a carried value */
  bool counter; /* a PHI that is an induction variable */
  /* A value that comes round from an earlier iteration: the node that computes it, and how many
     iterations before. */
  pm_ref fed_by;
  uint32_t distance;
  bool reduction;
  bool in_memory; /* a reduction that an interchange has spread over an array */
} pm_step;

typedef struct pm_loop_body {
  const pm_nest *nest;
  pm_ref first, end;
  pm_step *steps; /* by node, from `first` */
  uint32_t level;
  bool in_order;       /* its iterations cannot be run side by side */
  bool real_reduction; /* side by side, they would round differently */
  bool roots;          /* it takes square roots */
} pm_loop_body;

/* Reads the loop of VARIANT.  Returns false if it has branches around its work, calls other than
   square roots, complex numbers, vectors or irregular addresses.  With RELOADS, every load varies.
 */
bool pm_read_body(const pm_variant *variant, bool reloads, pm_loop_body *body);

/* Returns the step that has the value of REF; NULL if that comes from outside. */
pm_step *pm_step_of(const pm_loop_body *body, pm_ref ref);

#endif
