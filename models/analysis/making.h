/* Internal to analysis/: an analysis while it is being made. */
#ifndef PM_ANALYSIS_MAKING_H
#define PM_ANALYSIS_MAKING_H

#include "analysis/terms.h"
#include "analysis/values.h"

/* When a loop ends. */
typedef struct pm_exits {
  enum { PM_EXITS_UNKNOWN, PM_EXITS_BUSY, PM_EXITS_DONE } state;
  const pm_poly *completed; /* iterations that reach the end of the body, or NULL */
  bool early, at_bottom;
} pm_exits;

typedef struct pm_making {
  /* What will be read only. */
  pm_analysis analysis;
  pm_loop_info *loops;
  pm_premise *premises;
  pm_exits *exits; /* by loop */
  /* The rest is for an exact analysis. */
  pm_indices changes; /* the nodes that may change memory */
  bool *calling;      /* by loop: it has a call among those */
  uint32_t looks;     /* at those so far */
  pm_map tables;      /* root of a table of pointers -> a load from it that is no memvar */
  pm_map records;     /* atom of such a table -> the bytes of an entry */
} pm_making;

/* Makes the loads and stores of each memvar into plain values (memvars.c). */
void pm_promote_memvars(pm_values *values);
/* Puts back into memory those that anything but their own stores may change (memvars.c). */
void pm_demote_memvars(pm_values *values);
/* Gives the loop INDEX its wheels, if it has any (wheels.c). */
void pm_find_wheels(pm_values *values, uint32_t index);
/* Whether PHI is a variable of a collapsed loop that neither is a wheel nor counts the whole loop.
   Its steps go on through the turns of all wheels, which one counter does not tell. */
bool pm_passenger_p(const pm_values *values, pm_ref phi);
/* Returns the iterations in a full turn of WHEEL, or NULL (exits.c). */
const pm_poly *pm_wheel_trips(pm_values *values, const pm_wheel *wheel);
/* Returns how LOOP ends (exits.c). */
pm_exits pm_exits_of(pm_values *values, uint32_t loop);
/* Returns how LOOP halves or doubles its way to its end, if it does (halving.c). */
pm_scaling pm_scaling_of(pm_values *values, uint32_t loop);
/* Lists the tests of counters (branches.c). */
void pm_find_counter_tests(pm_values *values);

/* Returns the atom of the pointer that POLY is an offset from; the unused atom if there is none. */
const pm_atom *pm_base_atom(const pm_values *values, const pm_poly *poly);

/* loads.c */
const pm_poly *pm_load_value(pm_values *values, pm_ref ref);
/* Returns another load from the table of pointers that LOAD reads an entry of, or 0. */
pm_ref pm_table_load(const pm_values *values, pm_ref load);

/* Two loads of one address get the same value if they have the same epoch (effects.c). */
typedef struct pm_epoch {
  /* The innermost loops around the load in which a store and a call may change the value, or -1. */
  int loop, calling;
  pm_ref after; /* the last node before the load that may change it, or 0 */
} pm_epoch;

pm_epoch pm_epoch_of(pm_values *values, pm_ref load);
/* Whether CHANGE, a node that may change memory, may change what LOAD reads. */
bool pm_may_change_p(const pm_values *values, pm_ref change, pm_ref load);

/* integers.c */
/* Returns the very value of the operand WHICH, 0 or 1, of USER as seen from LOOP; or NULL. */
const pm_poly *pm_operand(pm_values *values, pm_ref user, int which, int loop);
/* Returns the exact value of REF, a conversion or an operation other than a sum or product; or
   NULL. */
const pm_poly *pm_exact_operation(pm_values *values, pm_ref ref);
/* Whether the coefficients of POLY are small enough to have been computed without rounding. */
bool pm_representable_p(const pm_poly *poly);

#endif
