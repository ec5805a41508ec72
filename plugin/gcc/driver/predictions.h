/* Runs the models on the current function. */
#ifndef PM_GCC_DRIVER_PREDICTIONS_H
#define PM_GCC_DRIVER_PREDICTIONS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "result/prediction.h"
}

/* The results live in the function's arena. */
pm_predictions pm_predict_function();

#endif
