#include "regions.h"
void pm_record_regions() {}
pm_loop_role pm_role_of(const pm_body *) { return {}; }
const char *pm_region_function(const gimple *) { return nullptr; }
