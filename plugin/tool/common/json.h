/* Writes and reads JSON with yajl.  One document is written at a time, as it goes. */
#ifndef PM_TOOL_COMMON_JSON_H
#define PM_TOOL_COMMON_JSON_H

#include "result/prediction.h"

#include <yajl/yajl_tree.h>

enum { PM_JSON_FORMAT = 1, PM_JSON_DIGITS = 12 };

/* An object or array that is being written.  Adding to it ends those that are open inside it. */
typedef struct pm_json pm_json;

/* Starts an object on standard output, with so many DIGITS in fractions; or else at the end of
   PAGE, with each "<" escaped. */
pm_json *pm_json_start(pm_text *page, int digits);
/* Starts {"format": 1, "KEY": [...]}, with one item to a line, and returns the list. */
pm_json *pm_json_start_list(const char *key);
/* Returns the object that was started. */
pm_json *pm_json_root(void);
void pm_json_end(void);

/* Add a member to PARENT, and return it.  KEY is NULL if PARENT is an array.  A member that is not
   PRESENT is null, and gives NULL. */
pm_json *pm_put_array(pm_json *parent, const char *key);
pm_json *pm_put_list(pm_json *parent, const char *key); /* an array of objects, one to a line */
pm_json *pm_put_object(pm_json *parent, const char *key);
pm_json *pm_put_object_if(pm_json *parent, const char *key, bool present);
/* TEXT is JSON already; NULL gives null. */
void pm_put_literal(pm_json *parent, const char *key, const char *text);

/* NULL and an unknown figure give null.  Bytes that are not UTF-8 become question marks. */
void pm_put_string(pm_json *parent, const char *key, const char *text);
void pm_put_number(pm_json *parent, const char *key, double value);
void pm_put_bool(pm_json *parent, const char *key, bool value);
void pm_put_strings(pm_json *parent, const char *key, pm_strings list);
void pm_put_numbers(pm_json *parent, const char *key, const double *numbers, uint32_t count);
void pm_put_counts(pm_json *parent, const char *key, const uint32_t *counts, uint32_t count);
/* Adds the key "sizes". */
void pm_put_sizes(pm_json *parent, const pm_size *sizes, uint32_t count);
/* Adds the key "plan", which is null unless VERDICT has one.  VERDICT may be NULL. */
void pm_put_plan(pm_json *out, const pm_offload_verdict *verdict);

/* Reads the value at *TEXT, which ends before END, and moves *TEXT past it.  Free the result with
   yajl_tree_free.  If it is NULL, ERROR is set and *TEXT is at the fault. */
yajl_val pm_json_read(const pm_arena *arena, const char **text, const char *end, pm_error *error);
/* Returns the member KEY of OBJECT; NULL if there is none, or if that is no object. */
yajl_val pm_json_get(yajl_val object, const char *key);

#endif
