/* Internal to advice/: instructions for a loop body. */
#ifndef PM_ADVICE_CHANGE_ASSEMBLE_H
#define PM_ADVICE_CHANGE_ASSEMBLE_H

#include "advice/change/body.h"
#include "advice/change/recode.h"

/* Returns the iterations that fill a vector of the narrowest type in BODY. */
uint32_t pm_body_lanes(const pm_loop_body *body, const pm_recipe *recipe);

/* Returns a machine loop that does COPIES independent vectors of LANES iterations in a pass.  Its
   forms are added to FUNCTION. */
pm_version pm_assemble(pm_arena *arena, pm_function *function, const pm_loop_body *body,
                       const pm_recipe *recipe, uint32_t lanes, uint32_t copies);

#endif
