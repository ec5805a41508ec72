/* With -flto, takes the pragmas from the compiler to the link-time optimiser. */
#ifndef PM_GCC_DRIVER_CARRIED_PRAGMAS_H
#define PM_GCC_DRIVER_CARRIED_PRAGMAS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "note/note.h"
}

/* Those of this unit; at link time, of all units, with their files named as locations name them. */
typedef PM_ARRAY(pm_pragma) pm_pragma_list;
extern pm_pragma_list pm_pragmas;

void pm_carry_pragmas(const char *plugin);

#endif
