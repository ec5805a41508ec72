/* The value of each integer or pointer node as a polynomial.  An analysis has those that it needed
   itself.  Whoever asks for others has a pm_values, which remembers them for that asker alone. */
#ifndef PM_ANALYSIS_VALUES_H
#define PM_ANALYSIS_VALUES_H

#include "analysis/analysis.h"

typedef struct pm_values {
  const pm_analysis *analysis;
  pm_algebra *algebra; /* extends that of the analysis, and holds the answers */
  pm_work_nodes nodes; /* those of the analysis, with the values that were found since */
  pm_work_node *own;   /* the same; NULL until a value is added */
  pm_indices computed; /* the nodes that got a value, oldest first */
  uint32_t depth, fuel;
  struct pm_making *making; /* NULL once the analysis is finished */
} pm_values;

/* Returns a memo in ARENA for questions about ANALYSIS.  It copies nothing until it must. */
pm_values *pm_values_of(pm_arena *arena, const pm_analysis *analysis);
/* Returns the analysis with all that VALUES has added to it, which is not to be asked again. */
const pm_analysis *pm_analysis_with(const pm_values *values);

/* Returns the value of REF as seen from within LOOP, or from before the nest if that is -1. */
const pm_poly *pm_value_in(pm_values *values, pm_ref ref, int loop);
/* Returns the value of REF in its own loop. */
const pm_poly *pm_value_of(pm_values *values, pm_ref ref);
/* Returns the address that the load or store REF uses. */
const pm_poly *pm_address_of(pm_values *values, pm_ref ref);
/* Returns the subscript of the INDEX node REF. */
const pm_poly *pm_subscript_of(pm_values *values, pm_ref ref);

typedef enum pm_carried_kind {
  PM_CARRIED_INDUCTION,
  PM_CARRIED_REDUCTION,
  PM_CARRIED_SWAP,
  PM_CARRIED_RECURRENCE,
} pm_carried_kind;

/* What a PHI carries from one iteration to the next (carried.c). */
typedef struct pm_carried {
  pm_carried_kind kind;
  pm_op op; /* of a reduction */
} pm_carried;

pm_carried pm_carried_by(pm_values *values, pm_ref phi);
/* Whether PHI follows from the counters, given what its loop starts with. */
bool pm_induction_phi_p(pm_values *values, pm_ref phi);

#endif
