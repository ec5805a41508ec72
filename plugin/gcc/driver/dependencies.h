/* Tells build tools which files the predictions depend on. */
#ifndef PM_GCC_DRIVER_DEPENDENCIES_H
#define PM_GCC_DRIVER_DEPENDENCIES_H

#include "gcc/common/gcc.h"

/* Covers the plugin itself and each file that is read into pm_unit_arena from now on. */
void pm_track_dependencies(const char *plugin);

#endif
