/* The figures that stay in a stripped file. */
#ifndef PM_GCC_DRIVER_BRIEFS_H
#define PM_GCC_DRIVER_BRIEFS_H

#include "gcc/driver/note_text.h"

/* Adds to OUT the directives for the brief of UNIT. */
void pm_add_brief_unit(pm_text *out, const pm_unit &unit);

/* Takes the figures of the current function, whose note is RECORD and whose COMDAT group is GROUP.
   Adds to OUT the directives for what cannot wait until the end. */
void pm_add_brief(pm_text *out, const pm_record &record, const char *group);

/* Writes the rest; the callback for PLUGIN_FINISH_UNIT. */
void pm_write_briefs(void *, void *);

#endif
