/* The offload verdicts on the current function. */
#ifndef PM_GCC_DRIVER_VERDICTS_H
#define PM_GCC_DRIVER_VERDICTS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "result/prediction.h"
}

/* Adds them to PREDICTIONS, for the GPU that the user has named. */
void pm_judge_offloading(pm_predictions *predictions);

#endif
