/* Turns a place as the compiler gives it into one as an editor wants it.  GCC's columns count
   bytes, from after a byte order mark, and its lines follow #line.  A byte that is not UTF-8 is a
   character of its own, as in Latin-1. */
#include "tool/show/show.h"

#include "tool/loops/source.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct pm_placed_file {
  uint32_t base;
  pm_strings lines;
  pm_map positions; /* the compiler's number of a line -> 1 + its position */
} placed_file;

/* Returns the number that LINE gives to the next line of the same file, or 0. */
static uint64_t renumbering(const char *line) {
  char *rest = NULL;
  uint64_t number =
      pm_starts_with(line, "#line ") ? strtoull(line + strlen("#line "), &rest, 10) : 0;
  return number && !strchr(rest, '"') ? number : 0;
}

static void split_lines(pm_arena *arena, char *text, placed_file *file) {
  text += pm_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  for (uint64_t number = 1; text;) {
    const char *line = *PM_PUSH(arena, file->lines) = strsep(&text, "\n");
    pm_map_set(arena, &file->positions, number, file->lines.count);
    number = renumbering(line) ? renumbering(line) : number + 1;
  }
}

/* Returns the folder from which the relative path FILE leads to where it was FOUND, or NULL. */
static const char *base_of(pm_arena *arena, const char *file, const char *found) {
  if (!found || strlen(found) < strlen(file))
    return NULL;
  size_t length = strlen(found) - strlen(file);
  if (!pm_equal(found + length, file) || (length && found[length - 1] != '/'))
    return NULL;
  const char *real = pm_real_path(arena, pm_format(arena, "%.*s.", (int)length, found));
  return *real == '/' ? pm_format(arena, "%s%s", real, real[1] ? "/" : "") : NULL;
}

static placed_file read_file(pm_places *places, const pm_row *row) {
  pm_arena *arena = places->command->arena;
  const char *name = row->loop->place.file;
  placed_file file = {0};
  pm_text text = {.arena = arena};
  const char *found = pm_find_source(places->command, row, &text);
  if (found)
    split_lines(arena, text.bytes, &file);
  if (*name == '/')
    return file;
  const char *base = base_of(arena, name, found);
  while (file.base < places->bases.count && !pm_equal(places->bases.at[file.base], base))
    file.base++;
  if (file.base++ == places->bases.count)
    *PM_PUSH(arena, places->bases) = base;
  return file;
}

static uint32_t column_in(const placed_file *file, const pm_place *place) {
  uint32_t position = pm_map_get(&file->positions, place->line);
  const char *line = position ? file->lines.at[position - 1] : "";
  if (place->column > strlen(line)) /* the file has changed */
    return 0;
  uint32_t column = 0;
  for (size_t at = 0; at < place->column; column++) {
    size_t bytes = pm_read_utf8(line + at, &(uint32_t){0});
    at += bytes ? bytes : 1;
  }
  return column;
}

pm_editor_place pm_editor_place_of(pm_places *places, const pm_row *row) {
  const pm_place *place = &row->loop->place;
  const char *binary = row->stored->path; /* its folder decides where the file is looked for */
  uint64_t key =
      pm_hash_bytes(pm_hash_string(place->file), binary, (size_t)(pm_base_name(binary) - binary));
  if (!PM_FIND(places->files, key))
    *PM_INSERT(places->command->arena, places->files, key) = read_file(places, row);
  const placed_file *file = PM_FIND(places->files, key);
  return (pm_editor_place){file->base, column_in(file, place)};
}
