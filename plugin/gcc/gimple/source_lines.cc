/* Finds the header of a loop under a directive in the text of the source.  GIMPLE has no location
   for it, and Fortran's front end gives the directive that of the last statement in the loop. */
#include "gcc/gimple/regions.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

namespace {

const int max_lines_searched = 64;

/* The file last asked for. */
const char *file_name;
pm_strings lines;

void read_lines(const char *name) {
  if (pm_equal(name, file_name))
    return;
  file_name = name;
  lines = {};
  FILE *file = fopen(name, "r");
  char *line = nullptr;
  size_t capacity = 0;
  while (file && getline(&line, &capacity, file) >= 0)
    *PM_PUSH(&pm_unit_arena, lines) = pm_copy_string(&pm_unit_arena, line);
  free(line);
  if (file)
    fclose(file);
}

const char *line_text(int number) {
  return number >= 1 && static_cast<uint32_t>(number) <= lines.count ? lines.at[number - 1] : "";
}

/* Returns the column, from 1, at which TEXT has WORD, or 0. */
int find_word(const char *text, const char *word) {
  for (const char *at = text; (at = strcasestr(at, word)); at++)
    if ((at == text || !ISIDNUM(at[-1])) && !ISIDNUM(at[strlen(word)]))
      return at - text + 1;
  return 0;
}

bool directive_p(const char *text) {
  text += strspn(text, " \t");
  return *text == '#' || (*text && (strncasecmp(text + 1, "$omp", 4) == 0 ||
                                    strncasecmp(text + 1, "$acc", 4) == 0));
}

bool loop_directive_p(const char *text) {
  bool loop = false;
  for (const char *word : {"do", "simd", "loop", "distribute", "taskloop"})
    loop |= find_word(text, word) != 0;
  return loop && directive_p(text) && !find_word(text, "end");
}

/* Returns the location of an earlier LINE in the file of LATER, or LATER if it cannot be had. */
location_t location_before(location_t later, int line, int column) {
  location_t plain =
      linemap_resolve_location(line_table, later, LRK_MACRO_EXPANSION_POINT, nullptr);
  for (const line_map_ordinary *map = linemap_check_ordinary(linemap_lookup(line_table, plain));
       map && pm_equal(map->to_file, file_name) && line < LOCATION_LINE(later); map--) {
    if (static_cast<int>(map->to_line) <= line) {
      location_t found = linemap_position_for_line_and_column(line_table, map, line, column);
      return LOCATION_LINE(found) == line ? found : later;
    }
    if (map == LINEMAPS_ORDINARY_MAP_AT(line_table, 0))
      break;
  }
  return later;
}

} // namespace

location_t pm_find_loop_header(location_t *directive, location_t first) {
  expanded_location body = expand_location(first);
  if (!pm_located_p(first) || !body.file)
    return *directive;
  read_lines(body.file);
  int start = LOCATION_LINE(*directive);
  if (pm_fortran_p()) {
    /* The variable of a loop with a step is computed at the directive, and the loop itself is
       placed within its body. */
    if (directive_p(line_text(body.line)) && start > body.line)
      body = expand_location(first = *directive);
    for (start = body.line - 1; start > body.line - max_lines_searched; start--)
      if (loop_directive_p(line_text(start)))
        break;
    *directive = loop_directive_p(line_text(start)) ? location_before(first, start, 1) : first;
    start = LOCATION_LINE(*directive);
  }
  for (int line = start + 1; line <= body.line && line < start + max_lines_searched; line++) {
    const char *text = line_text(line);
    int column = find_word(text, pm_fortran_p() ? "do" : "for");
    const char *comment = strstr(text, pm_fortran_p() ? "!" : "//");
    if (column && !directive_p(text) && !strstr(line_text(line - 1), "\\\n") &&
        (!comment || comment - text >= column))
      return location_before(first, line, column);
  }
  return *directive;
}
