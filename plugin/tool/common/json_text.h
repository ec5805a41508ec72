/* Writes JSON as it goes.  For a long list that is several times faster than jansson's trees.  A
   KEY is plain ASCII; it is NULL in an array and at the top. */
#ifndef PM_TOOL_COMMON_JSON_TEXT_H
#define PM_TOOL_COMMON_JSON_TEXT_H

#include "tool/common/json.h"

/* BRACKET is '{' or '[', and then its mate. */
void pm_put_open(pm_text *json, const char *key, char bracket);
void pm_put_close(pm_text *json, char bracket);

/* NULL and unknown figures give null.  No "<" is left as it is, so a page can hold the result. */
void pm_put_string(pm_text *json, const char *key, const char *text);
void pm_put_number(pm_text *json, const char *key, double value);
void pm_put_bool(pm_text *json, const char *key, bool value);
void pm_put_null(pm_text *json, const char *key);

/* Adds a value that is JSON already. */
void pm_put_literal(pm_text *json, const char *key, const char *literal);
/* Adds the tree VALUE, and releases it. */
void pm_put_tree(pm_text *json, const char *key, json_t *value);

void pm_put_strings(pm_text *json, const char *key, pm_strings list);
void pm_put_numbers(pm_text *json, const char *key, const double *numbers, uint32_t count);

#endif
