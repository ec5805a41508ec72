#include "tool/common/terminal.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A longer field pushes the rest of its own row aside. */
enum { WIDEST_COLUMN = 44 };

static void write_safely(FILE *out, const char *text) {
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
    bool wide_control = *c == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0; /* C1, in UTF-8 */
    c += wide_control;
    putc_unlocked(wide_control || *c < ' ' || *c == 0x7f ? '?' : *c, out);
  }
}

void pm_write_lines(FILE *out, const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0) {
    fputs("out of memory", stderr);
    return;
  }
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    write_safely(out, line);
    fputs(rest ? "\n" : "", out);
  }
  free(text);
}

void pm_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pm_write_lines(stdout, format, arguments);
  va_end(arguments);
}

static bool coloured_p(void) {
  static int known = -1;
  if (known < 0) {
    const char *refusal = getenv("NO_COLOR");
    known = isatty(STDOUT_FILENO) && !(refusal && *refusal) && !pm_equal(getenv("TERM"), "dumb");
  }
  return known;
}

void pm_print(pm_style style, const char *text) {
  static const int codes[] = {[PM_BOLD] = 1,   [PM_FAINT] = 2,   [PM_RED] = 31,
                              [PM_GREEN] = 32, [PM_YELLOW] = 33, [PM_CYAN] = 36};
  bool styled = style != PM_PLAIN && *text && coloured_p();
  if (styled)
    printf("\033[%dm", codes[style]);
  write_safely(stdout, text);
  if (styled)
    fputs("\033[m", stdout);
}

void pm_print_line(pm_style style, const char *text) {
  pm_print(style, text);
  putchar('\n');
}

pm_style pm_style_of_bound(pm_bottleneck bound) {
  return bound == PM_BOUND_MEMORY                       ? PM_RED
         : bound == PM_BOUND_LATENCY                    ? PM_CYAN
         : bound == PM_BOUND_L2 || bound == PM_BOUND_L3 ? PM_YELLOW
                                                        : PM_PLAIN;
}

void pm_grid_columns(pm_grid *grid, const char *headings) {
  char *rest = pm_copy_string(grid->arena, headings);
  for (const char *heading; (heading = strsep(&rest, "|"));) {
    *PM_PUSH(grid->arena, grid->numeric) = *heading == '>';
    pm_grid_add(grid, PM_BOLD, heading + (*heading == '>'));
  }
}

void pm_grid_add(pm_grid *grid, pm_style style, const char *text) {
  *PM_PUSH(grid->arena, grid->fields) = (pm_grid_field){text, style};
}

void pm_grid_number(pm_grid *grid, double value) {
  pm_grid_add(grid, PM_PLAIN, pm_figure(grid->arena, value));
}

/* Counts characters of UTF-8. */
static int width_of(const char *text) {
  int width = 0;
  for (; *text; text++)
    width += (*text & 0xc0) != 0x80;
  return width;
}

static void print_row(const pm_grid *grid, const pm_grid_field *fields, const int *widths) {
  uint32_t count = grid->numeric.count;
  while (count && !*fields[count - 1].text)
    count--;
  int owed = grid->indent; /* spaces; negative after a field that was too wide */
  for (uint32_t column = 0; column < count; column++) {
    int padding = widths[column] - width_of(fields[column].text);
    owed += grid->numeric.at[column] ? padding : 0;
    for (int least = column ? 2 : 0; owed > 0 || least > 0; owed--, least--)
      putchar_unlocked(' ');
    pm_print(fields[column].style, fields[column].text);
    owed += 2 + (grid->numeric.at[column] ? 0 : padding);
  }
  putchar('\n');
}

void pm_grid_print(const pm_grid *grid) {
  uint32_t columns = grid->numeric.count;
  int *widths = PM_NEW(grid->arena, int, columns);
  for (uint32_t i = 0; i < grid->fields.count; i++) {
    int width = width_of(grid->fields.at[i].text);
    width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
    widths[i % columns] = width > widths[i % columns] ? width : widths[i % columns];
  }
  for (uint32_t first = 0; first + columns <= grid->fields.count; first += columns)
    print_row(grid, grid->fields.at + first, widths);
}
