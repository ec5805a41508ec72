/* Reads CSV with a header line, whose first separator is that of the file: a comma, a semicolon or
   a tab.  A field may be in double quotes; # starts a comment line. */
#include "tool/gpu/gpu.h"

#include "tool/common/csv.h"

#include "base/file.h"
#include "base/number.h"

#include <string.h>
#include <strings.h>

const char *const pm_timing_column_names[PM_TIMING_COLUMNS] = {
    "kernel",    "binary", "loop",  "gpu",   "sizes",   "block",
    "registers", "cells",  "depth", "ghost", "storage", "seconds"};
static const pm_timing_column required[] = {PM_TIMING_BINARY, PM_TIMING_LOOP, PM_TIMING_BLOCK,
                                            PM_TIMING_SECONDS};

enum { MAX_LINE_BYTES = 8192, MAX_ROWS = 100000 };

typedef struct reader {
  pm_arena *arena;
  const char *path;
  uint32_t line;
  char separator;
  uint32_t written;   /* fields of the last line, the empty ones included */
  pm_indices columns; /* in the file's order; PM_TIMING_COLUMNS for one that is not used */
  pm_error *error;
} reader;

static bool read_header(reader *r, const pm_strings *names) {
  bool seen[PM_TIMING_COLUMNS] = {0};
  PM_EACH(name, *names) {
    int column = 0;
    while (column < PM_TIMING_COLUMNS && strcasecmp(*name, pm_timing_column_names[column]) != 0)
      column++;
    *PM_PUSH(r->arena, r->columns) = (uint32_t)column;
    if (column == PM_TIMING_COLUMNS && **name &&
        (names->count == 1 || pm_nearest_name(pm_timing_column_names, PM_TIMING_COLUMNS, *name)))
      return PM_FAIL(r->error, "%s:%u: unknown column '%s'; %s%s", r->path, r->line, *name,
                     pm_suggestion(r->arena, pm_timing_column_names, PM_TIMING_COLUMNS, *name),
                     names->count == 1 ? "; start a title with #" : "");
    if (column == PM_TIMING_COLUMNS) {
      if (**name)
        pm_report("warning: %s:%u: the column '%s' is not used", r->path, r->line, *name);
      continue;
    }
    if (seen[column])
      return PM_FAIL(r->error, "%s:%u: the column '%s' is there twice", r->path, r->line, *name);
    seen[column] = true;
  }
  for (size_t i = 0; i < PM_COUNT_OF(required); i++)
    if (!seen[required[i]])
      return PM_FAIL(r->error, "%s:%u: the column '%s' is missing", r->path, r->line,
                     pm_timing_column_names[required[i]]);
  return true;
}

static bool read_row(const reader *r, const pm_strings *fields, pm_timed_row *row) {
  if (fields->count > r->columns.count || r->written < r->columns.count)
    return PM_FAIL(r->error, "%s:%u: expected %u fields, found %u", r->path, r->line,
                   r->columns.count, r->written);
  row->line = r->line;
  for (uint32_t i = 0; i < fields->count; i++)
    if (r->columns.at[i] < PM_TIMING_COLUMNS)
      row->fields[r->columns.at[i]] = *fields->at[i] ? fields->at[i] : NULL;
  for (size_t i = 0; i < PM_COUNT_OF(required); i++)
    if (!row->fields[required[i]])
      return PM_FAIL(r->error, "%s:%u: '%s' is empty", r->path, r->line,
                     pm_timing_column_names[required[i]]);
  char *time = pm_copy_string(r->arena, row->fields[PM_TIMING_SECONDS]);
  if (r->separator == ';' && strchr(time, ',')) /* as spreadsheets do where they use semicolons */
    *strchr(time, ',') = '.';
  const char *rest = pm_scan_number(time, &row->seconds);
  if (!rest || *rest || !(row->seconds > 1e-12 && row->seconds < 1e12))
    return PM_FAIL(r->error, "%s:%u: seconds: expected a positive time, found '%s'%s", r->path,
                   r->line, row->fields[PM_TIMING_SECONDS], pm_number_hint(time));
  return true;
}

static bool read_line(reader *r, const char *line, pm_strings *fields, pm_timed_rows *timings) {
  if (strlen(line) > MAX_LINE_BYTES || timings->count == MAX_ROWS)
    return PM_FAIL(r->error, "%s:%u: past the limit of %d rows, or of %d bytes in a line", r->path,
                   r->line, MAX_ROWS, MAX_LINE_BYTES);
  if (!r->columns.count && pm_starts_with(line, "sep="))
    return true;
  if (!r->columns.count)
    r->separator = *(strpbrk(line, ",;\t") ? strpbrk(line, ",;\t") : ",");
  if (!pm_csv_split(r->arena, line, r->separator, fields))
    return PM_FAIL(r->error, "%s:%u: a quote is not closed on its line, or is inside a field",
                   r->path, r->line);
  r->written = fields->count;
  while (fields->count && !*fields->at[fields->count - 1])
    fields->count--;
  return !fields->count || (r->columns.count ? read_row(r, fields, PM_PUSH(r->arena, *timings))
                                             : read_header(r, fields));
}

bool pm_read_timings(pm_arena *arena, const char *path, pm_timed_rows *timings, pm_error *error) {
  pm_text text = {.arena = arena};
  if (!pm_read_text(path, &text, error))
    return false;
  reader r = {.arena = arena, .path = path, .error = error};
  pm_strings fields = {0};
  char *rest = text.bytes;
  for (char *line; (line = strsep(&rest, "\n"));) {
    r.line++;
    if (*line && line[strspn(line, " \"")] != '#' && !read_line(&r, line, &fields, timings))
      return false;
  }
  return timings->count || PM_FAIL(error, "%s: there is no timing in it", path);
}
