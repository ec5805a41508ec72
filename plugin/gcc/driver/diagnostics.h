/* Warnings and remarks. */
#ifndef PM_GCC_DRIVER_DIAGNOSTICS_H
#define PM_GCC_DRIVER_DIAGNOSTICS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "result/prediction.h"
}

/* Turns the plugin's warnings on, unless the command line has decided about them. */
void pm_enable_warnings();

/* Reports the PREDICTIONS of the current function, once for each loop of the source. */
void pm_diagnose(const pm_predictions &predictions);

#endif
