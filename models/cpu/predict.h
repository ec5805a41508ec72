/* Predicts the loops of a function: a pure function of facts, machine and inputs. */
#ifndef PM_CPU_PREDICT_H
#define PM_CPU_PREDICT_H

#include "machine/machine.h"
#include "result/prediction.h"
#include "workload/given/inputs.h"

struct pm_timed_nest;

/* Returns a prediction for each loop that is not synthetic, in the order of the facts.  They live
   in ARENA and share the strings of FUNCTION.  Unless KEPT is NULL, *KEPT gets the times behind
   them, by nest, also in ARENA. */
pm_predictions pm_predict(pm_arena *arena, const pm_function *function, const pm_machine *machine,
                          const pm_inputs *inputs, const struct pm_timed_nest **kept);

#endif
