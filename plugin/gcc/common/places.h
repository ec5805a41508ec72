/* Where in the source a loop is, and in which functions. */
#ifndef PM_GCC_COMMON_PLACES_H
#define PM_GCC_COMMON_PLACES_H

#include "gcc/common/body.h"

/* Returns the block for the inlined call that STATEMENT comes from, or NULL_TREE. */
tree pm_inlined_scope(const gimple *statement);
/* Returns the block for the inlined call that holds SCOPE, or NULL_TREE. */
tree pm_caller_scope(tree scope);
/* Returns the function that SCOPE, from pm_inlined_scope, is a copy of. */
tree pm_function_of(tree scope);

/* Returns the name of FUNCTION without clone suffixes, mangled if it is C++. */
const char *pm_function_name(pm_arena *arena, tree function);

/* Returns the name of FUNCTION within its scope, as the source spells it: "~Grid", where GCC has
   "__dt_comp ".  NULL if it has none. */
const char *pm_member_name(pm_arena *arena, tree function);

/* Returns the test that ends the loop, if one has a location. */
gimple *pm_loop_test(const pm_body *body);
/* Returns the located statement of the loop that comes first in the source, or NULL. */
gimple *pm_first_statement(const pm_body *body);

/* Fills in PLACE for a loop at LOCATION in SCOPE, from pm_inlined_scope.  A loop inlined
   from a system header is placed at the user's call.  Returns the location to report. */
location_t pm_find_place(pm_arena *arena, location_t location, tree scope, pm_place *place);

bool pm_fortran_p();

#endif
