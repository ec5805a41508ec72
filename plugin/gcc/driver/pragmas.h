/* #pragma perfmodel size(NAME=VALUE, ...) and #pragma perfmodel ignore, in C and C++. */
#ifndef PM_GCC_DRIVER_PRAGMAS_H
#define PM_GCC_DRIVER_PRAGMAS_H

#include "gcc/common/gcc.h"

/* The callback for PLUGIN_PRAGMAS. */
void pm_register_pragmas(void *, void *);

/* Flags the loops of the current function that a pragma silences.  At link time, also puts the
   sizes that pragmas give it among the inputs. */
void pm_apply_pragmas();

#endif
