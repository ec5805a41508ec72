/* Reads and writes CSV, after RFC 4180, with libcsv. */
#ifndef PM_TOOL_COMMON_CSV_H
#define PM_TOOL_COMMON_CSV_H

#include "base/text.h"

/* Print a field, and END after it.  An unknown figure is empty. */
void pm_csv_text(const char *text, char end);
void pm_csv_number(double value, char end);

/* Sets FIELDS to those of LINE, without blanks at their ends.  False if a quote is out of place. */
bool pm_csv_split(pm_arena *arena, const char *line, char separator, pm_strings *fields);

#endif
