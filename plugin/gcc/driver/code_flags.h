/* The options that the current function is compiled with. */
#ifndef PM_GCC_DRIVER_CODE_FLAGS_H
#define PM_GCC_DRIVER_CODE_FLAGS_H

#include "gcc/common/gcc.h"

/* Returns those that shape its code, between spaces. */
const char *pm_code_flags(pm_arena *arena);

#endif
