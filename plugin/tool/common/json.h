/* Builds and prints JSON with jansson.  A long list is built and printed an item at a time. */
#ifndef PM_TOOL_COMMON_JSON_H
#define PM_TOOL_COMMON_JSON_H

#include "result/prediction.h"

#include <jansson.h>

enum { PM_JSON_FORMAT = 1, PM_JSON_DIGITS = 12 };

/* Puts all later values in one arena, with the settings of PARENT; none is freed alone. */
void pm_start_json(const pm_arena *parent);
/* Frees all values. */
void pm_release_json(void);

/* Gives VALUE to PARENT under KEY, and returns it.  KEY is NULL if PARENT is an array. */
json_t *pm_put(json_t *parent, const char *key, json_t *value);
/* These return the new member.  One that is not PRESENT is null, and gives NULL. */
json_t *pm_put_array(json_t *parent, const char *key);
json_t *pm_put_object(json_t *parent, const char *key);
json_t *pm_put_object_if(json_t *parent, const char *key, bool present);

/* NULL and an unknown figure give null.  Bytes that are not UTF-8 become question marks. */
void pm_put_string(json_t *parent, const char *key, const char *text);
void pm_put_number(json_t *parent, const char *key, double value);
void pm_put_bool(json_t *parent, const char *key, bool value);
void pm_put_strings(json_t *parent, const char *key, pm_strings list);
void pm_put_numbers(json_t *parent, const char *key, const double *numbers, uint32_t count);
void pm_put_counts(json_t *parent, const char *key, const uint32_t *counts, uint32_t count);
/* Adds the key "sizes". */
void pm_put_sizes(json_t *parent, const pm_size *sizes, uint32_t count);

/* Prints VALUE with jansson's FLAGS, after the text BEFORE, and frees all values. */
void pm_json_print(const char *before, json_t *value, size_t flags);

/* Print {"format": 1, "KEY": [...]}, with one item to a line.  Each frees all values. */
void pm_json_begin(const char *key);
void pm_json_item(json_t *item, bool first);
void pm_json_end(void);

#endif
