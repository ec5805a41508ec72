/* What the page of `perfmodel report` shows, as JSON for its script. */
#ifndef PM_TOOL_REPORT_PAGE_DATA_H
#define PM_TOOL_REPORT_PAGE_DATA_H

#include "tool/show/listing.h"

void pm_add_page_data(pm_text *out, const pm_command *command, const pm_listing *listing);

#endif
