/* The ways in which `perfmodel show` prints. */
#ifndef PM_TOOL_SHOW_SHOW_H
#define PM_TOOL_SHOW_SHOW_H

#include "tool/common/json.h"
#include "tool/show/listing.h"

void pm_print_table(pm_arena *arena, const pm_listing *listing);
void pm_print_csv(pm_arena *arena, const pm_listing *listing);
void pm_print_json(pm_arena *arena, const pm_listing *listing);
void pm_print_sarif(pm_arena *arena, const pm_listing *listing);

/* Adds the keys of ROW to the object that is open in JSON. */
void pm_put_row(pm_text *json, const pm_row *row);
void pm_put_advice(pm_text *out, const char *key, const pm_row *row);

/* Returns a new object with the keys that `perfmodel gpu --format json` starts with. */
json_t *pm_verdict_json(const pm_offload_verdict *verdict);

/* Print a field of CSV, and END after it.  An unknown figure is empty. */
void pm_csv_text(const char *text, char end);
void pm_csv_number(double value, char end);

#endif
