/* Makes a program count what it does.  This is the only part of the plugin that changes code. */
#ifndef PM_GCC_RECORD_RECORD_H
#define PM_GCC_RECORD_RECORD_H

/* runtime.cc */
void pm_start_counting(const char *plugin);
/* Appends the runtime to the unit's assembly, if some function of it counts. */
void pm_write_runtime();

/* counter.cc */
/* Adds the probes to the current function, whose skeleton has just been taken. */
void pm_add_counting();

/* fallbacks.cc */
/* Adds those for the versions that the optimiser has since made of its loops. */
void pm_count_fallbacks();

#endif
