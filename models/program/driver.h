/* The one way from the facts of a function to its predictions, for the plugin and the tool. */
#ifndef PM_PROGRAM_DRIVER_H
#define PM_PROGRAM_DRIVER_H

#include "note/note.h"
#include "workload/given/runs.h"
#include "cpu/predict.h"
#include "gpu/offload/judge.h"

/* Returns a prediction for each loop of JUDGE's function that is not synthetic, in the order of the
   facts and rounded as a note stores it.  JUDGE must have studies.  If it has a GPU, each nest gets
   its offload verdict. The function was compiled for ISA.  The results live in ARENA and share its
   strings.  KEPT is as for pm_predict. */
pm_predictions pm_run_models(pm_arena *arena, const pm_judge *judge, const char *isa,
                             const struct pm_timed_nest **kept);

/* Returns the problem that the INPUTS of one case make of their recorded runs, where loops are
   taken alone: any other size is then a loop's own.  NULL if there are none. */
const pm_problem *pm_loops_problem(pm_arena *arena, const pm_inputs *inputs);
/* Sets *TOLD to what PROBLEM has of the function of RECORD.  Returns false if that has no loops or
   no skeleton. */
bool pm_tell_of_record(pm_arena *arena, const pm_problem *problem, const pm_record *record,
                       pm_told_function *told);

#endif
