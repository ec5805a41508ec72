/* Predicts the loops of a function: a pure function of its facts and their analysis, a machine
   and inputs. */
#ifndef PM_CPU_PREDICT_H
#define PM_CPU_PREDICT_H

#include "machine/machine.h"
#include "result/prediction.h"
#include "workload/studies.h"

struct pm_timed_nest;

/* Returns a prediction for each loop that is not synthetic, in the order of the facts.  They live
   in ARENA and share the strings of the facts.  Unless KEPT is NULL, *KEPT gets the times behind
   them, by nest, also in ARENA; they point into STUDIES. */
pm_predictions pm_predict(pm_arena *arena, pm_studies *studies, const pm_machine *machine,
                          const pm_inputs *inputs, const struct pm_timed_nest **kept);

/* Returns the cycles, bound, range and confidence of LOOP of TIMED, in which no machine loop runs.
   What it calls without a cost is left out of them.  The result lives in ARENA. */
pm_prediction pm_predict_body(pm_arena *arena, const struct pm_timed_nest *timed, uint32_t loop);

#endif
