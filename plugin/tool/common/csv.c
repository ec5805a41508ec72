#include "tool/common/csv.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

void pm_csv_text(const char *text, char end) {
  pm_arena scratch = {0};
  text = text ? text : "";
  /* A spreadsheet would run a field that starts like a formula, also after spaces. */
  const char *start = text + strspn(text, " ");
  bool formula = *start && strchr("=+-@\t\r\n", *start);
  text = formula ? pm_format(&scratch, "'%s", text) : text;
  if (formula || strpbrk(text, ",;\t\"\r\n"))
    csv_fwrite(stdout, text, strlen(text));
  else
    fputs(text, stdout);
  putchar(end);
  pm_arena_release(&scratch);
}

void pm_csv_number(double value, char end) {
  if (isfinite(value))
    printf("%.12g", value);
  putchar(end);
}

typedef struct record {
  pm_arena *arena;
  pm_strings *fields;
} record;

/* libcsv leaves the blanks that are within quotes. */
static void add_field(void *bytes, size_t size, void *context) {
  const record *r = context;
  char *text = pm_copy_bytes(r->arena, bytes, size);
  while (size && isblank((unsigned char)text[size - 1]))
    text[--size] = '\0';
  *PM_PUSH(r->arena, *r->fields) = text + strspn(text, " \t");
}

bool pm_csv_split(pm_arena *arena, const char *line, char separator, pm_strings *fields) {
  record r = {arena, fields};
  struct csv_parser parser;
  fields->count = 0;
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, (unsigned char)separator);
  bool valid = csv_parse(&parser, line, strlen(line), add_field, NULL, &r) == strlen(line) &&
               csv_fini(&parser, add_field, NULL, &r) == 0;
  csv_free(&parser);
  return valid;
}
