/* Charges the samples of a profile to loops, by address. */
#ifndef PM_TOOL_PROFILE_PROFILE_H
#define PM_TOOL_PROFILE_PROFILE_H

#include "tool/loops/rows.h"

/* Sets `measured` in ROWS, which have their facts and are in the order of pm_list_rows.  Returns
   false after reporting why it cannot. */
bool pm_apply_profile(pm_arena *arena, const char *path, pm_rows *rows);

#endif
