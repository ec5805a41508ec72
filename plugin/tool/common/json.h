/* Builds and prints JSON with jansson.  Each function that returns a value returns a new reference.
 */
#ifndef PM_TOOL_COMMON_JSON_H
#define PM_TOOL_COMMON_JSON_H

#include "base/text.h"

#include <jansson.h>

enum { PM_JSON_FORMAT = 1 };

/* NULL gives null; bytes that are not UTF-8 become question marks. */
json_t *pm_json_string(const char *text);
/* An unknown figure gives null, and a whole one an integer. */
json_t *pm_json_number(double value);

/* Prints {"format": 1, "KEY": [...]}, with one item to a line. */
void pm_json_begin(const char *key);
/* Prints and releases ITEM. */
void pm_json_item(json_t *item, bool first);
void pm_json_end(void);

#endif
