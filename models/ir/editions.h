/* Tells apart the symbols of a function that have one name. */
#ifndef PM_IR_EDITIONS_H
#define PM_IR_EDITIONS_H

#include "ir/facts.h"

/* On entry, the `edition` of each symbol in FUNCTION is any number that identifies its value. Makes
   those small, and clears them where a name has one value only. */
void pm_number_editions(pm_arena *arena, pm_function *function);

#endif
