/* Finds the header of a loop under a directive in the text of the source.  GIMPLE has no location
   for it, and Fortran's front end gives the directive that of the last statement in the loop. */
#ifndef PM_GCC_GIMPLE_SOURCE_LINES_H
#define PM_GCC_GIMPLE_SOURCE_LINES_H

#include "gcc/common/gcc.h"

/* Returns the location of the header, given the FIRST statement of the body and GCC's location for
   the *DIRECTIVE, which it corrects.  Without the source file, it returns one of those two. */
location_t pm_find_loop_header(location_t *directive, location_t first);

#endif
