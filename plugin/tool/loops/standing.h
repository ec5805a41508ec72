/* Where a loop stands, as JSON. */
#ifndef PM_TOOL_LOOPS_STANDING_H
#define PM_TOOL_LOOPS_STANDING_H

#include "tool/common/json.h"

#include "advice/standing/standing.h"

/* Puts why the loop is scalar, its limit, and why no advice was tried; under their keys if OUT is
   an object, as KEYED says.  KNOWN may be NULL. */
void pm_put_standing(pm_json *out, bool keyed, const pm_standing *known);

#endif
