/* The machine that the name `host` stands for in the tool. */
#ifndef PM_TOOL_HOST_HOST_H
#define PM_TOOL_HOST_HOST_H

#include "machine/machine.h"

/* Like pm_machine_load.  But `host` without a saved file is the nearest shipped machine with this
   host's clock, caches and cores. */
const pm_machine *pm_load_named(pm_arena *arena, const char *name, const char *isa,
                                pm_error *error);

/* Creates those that it can of the folders that lead to the file PATH. */
void pm_make_folders(pm_arena *arena, const char *path);

#endif
