/* Keeps a fault of the plugin from stopping the compiler. */
#ifndef PM_GCC_COMMON_GUARD_H
#define PM_GCC_COMMON_GUARD_H

/* Runs WORK, which must only read the compiler's data.  If it faults or runs out of memory, the
   current function goes without predictions and the user is told. */
void pm_guarded(void (*work)());

/* Runs such WORK, and returns whether it came to its end.  Nothing else is given up. */
bool pm_attempt(void (*work)());

/* Gives up the work under way.  Does not return. */
void pm_guard_abandon();

#endif
