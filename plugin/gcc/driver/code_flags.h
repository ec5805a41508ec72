/* The options that the current function is compiled with. */
#ifndef PM_GCC_DRIVER_CODE_FLAGS_H
#define PM_GCC_DRIVER_CODE_FLAGS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "ir/code_options.h"
}

/* Returns what GCC has made of them.  Its strings are GCC's. */
pm_code_options pm_resolved_options();

/* Returns the flags that shape its code, between spaces, for people and for `perfmodel measure`. */
const char *pm_code_flags(pm_arena *arena);

#endif
