/* OpenMP and OpenACC directives.  They are expanded into plain loops long before the snapshot, so
   they are read beforehand and matched to those loops by the statements in their bodies. */
#ifndef PM_GCC_REGIONS_H
#define PM_GCC_REGIONS_H

#include "body.h"

struct pm_region {
  location_t location;
  const char *directive;
  const char *function; /* in which the user wrote it */
  uint32_t flags;       /* pm_loop_flag */
  const pm_region *parent;
  decltype(pm_nest::mappings) mappings;
};

/* Records the directives of the current function, before they are lowered. */
void pm_record_regions();

/* What a loop has to do with directives. */
struct pm_loop_role {
  const pm_region *region; /* that it is the loop of; NULL if not known */
  uint32_t flags;          /* pm_loop_flag */
};

pm_loop_role pm_role_of(const pm_body *body);

/* Returns the name of the function that holds the directive around STATEMENT, or NULL. */
const char *pm_region_function(const gimple *statement);

#endif
