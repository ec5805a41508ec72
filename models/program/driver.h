/* The one way from the facts of a function to its predictions, for the plugin and the tool. */
#ifndef PM_PROGRAM_DRIVER_H
#define PM_PROGRAM_DRIVER_H

#include "cpu/predict.h"
#include "gpu/offload/judge.h"

/* Returns a prediction for each loop of JUDGE's function that is not synthetic, in the order of the
   facts and rounded as a note stores it.  JUDGE must have studies.  If it has a GPU, each nest gets
   its offload verdict. The function was compiled for ISA.  The results live in ARENA and share its
   strings.  KEPT is as for pm_predict. */
pm_predictions pm_run_models(pm_arena *arena, const pm_judge *judge, const char *isa,
                             const struct pm_timed_nest **kept);

#endif
