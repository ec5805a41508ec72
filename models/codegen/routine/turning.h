/* Internal to codegen/routine/: loops that test last. */
#ifndef PM_CODEGEN_ROUTINE_TURNING_H
#define PM_CODEGEN_ROUTINE_TURNING_H

#include "dependence/study.h"

/* Returns a copy of the nest of STUDY in which the loops of directives test first, and in which
   every value that is used after a loop that tested last is a variable of it.  NULL if the copy is
   inconsistent. */
const pm_nest *pm_turn_loops(pm_study *study);

#endif
