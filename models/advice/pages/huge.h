/* Internal to this folder: what huge pages are on a machine, and how a user gets them. */
#ifndef PM_ADVICE_PAGES_HUGE_H
#define PM_ADVICE_PAGES_HUGE_H

#include "advice/change/subject.h"

/* Returns the bytes of one; 0 if programs have them on MACHINE without asking. */
double pm_huge_page_bytes(const pm_machine *machine);

/* Returns the order to put WHAT on them, and adds what that needs to CONDITIONS. */
const char *pm_huge_page_action(pm_arena *arena, const pm_machine *machine, const char *what,
                                pm_strings *conditions);

#endif
