/* Text for a reader: tables, colour, and names that must not steer the terminal. */
#ifndef PM_TOOL_COMMON_TERMINAL_H
#define PM_TOOL_COMMON_TERMINAL_H

#include "result/prediction.h"

#include <stdarg.h>
#include <stdio.h>

typedef enum pm_style {
  PM_PLAIN,
  PM_BOLD,
  PM_FAINT,
  PM_RED,
  PM_GREEN,
  PM_YELLOW,
  PM_CYAN
} pm_style;

/* Like vfprintf and printf, with a question mark for each control character but a new line. */
void pm_write_lines(FILE *out, const char *format, va_list arguments) PM_PRINTF(2, 0);
void pm_printf(const char *format, ...) PM_PRINTF(1, 2);

/* Prints TEXT likewise, on one line; in STYLE on a terminal if NO_COLOR is unset or empty. */
void pm_print(pm_style style, const char *text);
/* The same, and a new line. */
void pm_print_line(pm_style style, const char *text);

pm_style pm_style_of_bound(pm_bottleneck bound);

typedef struct pm_grid_field {
  const char *text;
  pm_style style;
} pm_grid_field;

/* A grid is filled with its headings first, and then row by row. */
typedef struct pm_grid {
  pm_arena *arena;
  int indent;
  PM_ARRAY(bool) numeric; /* by column */
  PM_ARRAY(pm_grid_field) fields;
} pm_grid;

/* Adds a column for each of the HEADINGS, which "|" separates.  ">" sets one to the right. */
void pm_grid_columns(pm_grid *grid, const char *headings);
void pm_grid_add(pm_grid *grid, pm_style style, const char *text);
#define PM_GRID_FORMAT(grid, ...) pm_grid_add(grid, PM_PLAIN, pm_format((grid)->arena, __VA_ARGS__))
void pm_grid_number(pm_grid *grid, double value);
void pm_grid_print(const pm_grid *grid);

#endif
