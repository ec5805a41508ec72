#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

void (*pm_warn_of_file)(const char *message);

bool pm_read_file(const char *path, pm_text *contents, pm_error *error) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return PM_FAIL(error, "%s: %s", path, strerror(errno));
  if (contents->arena->file_read)
    contents->arena->file_read(path);
  char block[4096];
  size_t size;
  while (contents->size <= PM_MAX_FILE_BYTES && (size = fread(block, 1, sizeof block, file)) > 0)
    pm_text_append(contents, block, size);
  int failure = ferror(file) ? errno : 0;
  fclose(file);
  if (failure)
    return PM_FAIL(error, "%s: %s", path, strerror(failure));
  if (contents->size > PM_MAX_FILE_BYTES)
    return PM_FAIL(error, "%s: larger than the limit of %d MiB", path, PM_MAX_FILE_BYTES >> 20);
  return true;
}

size_t pm_line_at(const char *text, size_t offset) {
  size_t line = 1;
  for (size_t i = 0; i < offset; i++)
    line += text[i] == '\n';
  return line;
}

/* On failure, TEXT has what came before the fault. */
static bool convert_utf16(pm_text *text) {
  char *from = text->bytes;
  size_t left = text->size;
  size_t room = 2 * left;
  char *to = pm_alloc(text->arena, room + 1, 1);
  *text = (pm_text){text->arena, to, 0, room + 1};
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return false;
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text->size = (size_t)(to - text->bytes);
  return !left;
}

bool pm_read_text(const char *path, pm_text *contents, pm_error *error) {
  static const char mark[] = "\xef\xbb\xbf";
  pm_text_add(contents, "");
  if (!pm_read_file(path, contents, error))
    return false;
  bool wide =
      pm_starts_with(contents->bytes, "\xff\xfe") || pm_starts_with(contents->bytes, "\xfe\xff");
  bool valid = !wide || convert_utf16(contents);
  const char *from = contents->bytes + (pm_starts_with(contents->bytes, mark) ? strlen(mark) : 0);
  size_t size = 0;
  for (; *from; from++)
    if (*from != '\r' || from[1] != '\n')
      contents->bytes[size++] = (char)(*from == '\r' ? '\n' : *from);
  valid &= from == contents->bytes + contents->size;
  contents->bytes[contents->size = size] = '\0';
  return valid || PM_FAIL(error, "%s:%zu: not text in UTF-8, or in UTF-16 with a byte-order mark",
                          path, pm_line_at(contents->bytes, size));
}
