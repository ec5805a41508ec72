/* A file is looked for under each --source-dir, by every tail of its path; then as the compiler
   named it; then from the binary's folder and those above it. */
#include "tool/loops/source.h"

#include "tool/loops/select.h"

#include "base/file.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_LINE_BYTES = 400, MAX_LOOP_LINES = 2000, TAB = 8 };

/* The name comes from a binary, and may be that of a device or a pipe. */
static bool read_regular(const char *path, pm_text *text) {
  struct stat status;
  pm_error ignored;
  text->size = 0;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
         pm_read_file(path, text, &ignored);
}

pm_strings pm_source_paths(pm_arena *arena, const pm_command *command, const char *binary,
                           const char *file) {
  pm_strings paths = {0};
  PM_EACH(given, command->given)
    for (const char *tail = file; tail && pm_equal(given->name, "source-dir");
         tail = *tail ? strchr(tail + 1, '/') : NULL)
      PM_PUSH_FORMAT(arena, paths, "%s/%s", given->value, tail);
  *PM_PUSH(arena, paths) = file;
  char *folder = pm_copy_string(arena, binary);
  for (char *slash; *file != '/' && (slash = strrchr(folder, '/'));) {
    *slash = '\0';
    PM_PUSH_FORMAT(arena, paths, "%s/%s", folder, file);
  }
  return paths;
}

const char *pm_find_source(const pm_command *command, const pm_row *row, pm_text *text) {
  const char *file = row->loop->place.file;
  if (!file)
    return NULL;
  pm_strings paths = pm_source_paths(text->arena, command, row->stored->path, file);
  PM_EACH(path, paths)
    if (read_regular(*path, text))
      return *path;
  return NULL;
}

static const char *tidy_line(pm_arena *arena, const char *line) {
  char text[MAX_LINE_BYTES + 2 * TAB];
  size_t size = 0;
  /* A long line is cut between characters of UTF-8. */
  for (; *line && size < MAX_LINE_BYTES + ((*line & 0xc0) == 0x80 ? 3 : 0); line++)
    do
      text[size++] = (char)(*line == '\t' ? ' ' : *line);
    while (*line == '\t' && size % TAB);
  while (size && isspace((unsigned char)text[size - 1]))
    size--;
  return pm_copy_bytes(arena, text, size);
}

const pm_source *pm_source_of(pm_sources *sources, const pm_row *row) {
  pm_arena *arena = sources->command->arena;
  uint64_t key = pm_hash_string(row->loop->place.file);
  if (PM_FIND(sources->files, key))
    return PM_FIND(sources->files, key);
  pm_source *source = PM_INSERT(arena, sources->files, key);
  source->file = row->loop->place.file;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_text text = {.arena = &scratch};
  char *rest = pm_find_source(sources->command, row, &text) ? text.bytes : NULL;
  while (rest && *rest)
    *PM_PUSH(arena, source->lines) = tidy_line(arena, strsep(&rest, "\n"));
  pm_arena_release(&scratch);
  return source;
}

/* Returns where the statement of LINE starts, past a Fortran label; NULL if it has none. */
static const char *statement_of(const char *line, bool fortran) {
  const char *start = line + strspn(line, fortran ? " 0123456789" : " ");
  bool fixed_comment = fortran && (*line == '*' || ((*line | ' ') == 'c' && !isalpha(line[1])));
  bool continued = fortran && start - line == 5 && !isalpha((unsigned char)*start);
  return !*start || strchr("#!", *start) || pm_starts_with(start, "//") || fixed_comment ||
                 continued
             ? NULL
             : start;
}

uint32_t pm_last_line_of_loop(const pm_source *source, uint32_t line) {
  if (!line || line > source->lines.count)
    return 0;
  bool fortran = pm_fortran_file_p(source->file);
  const char *header = source->lines.at[line - 1];
  const char *start = statement_of(header, fortran);
  uint32_t last = line;
  for (uint32_t next = line; start && next < source->lines.count && next - line < MAX_LOOP_LINES;) {
    const char *text = source->lines.at[next++];
    const char *statement = statement_of(text, fortran);
    if (!statement)
      continue;
    if (statement - text > start - header || (*statement == '{' && last == line)) {
      last = next;
      continue;
    }
    bool closes = fortran ? !strncasecmp(statement, "end", strlen("end")) ||
                                !strncasecmp(statement, "continue", strlen("continue"))
                          : *statement == '}';
    return closes && last > line && statement - text == start - header ? next : last;
  }
  return last;
}
