#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Makes room for EXTRA more bytes and a terminator. */
static void reserve(pm_text *text, size_t extra) {
  if (extra < text->capacity - text->size)
    return;
  text->capacity = 2 * (text->size + extra) + 32;
  char *bytes = pm_alloc(text->arena, text->capacity, 1);
  if (text->size)
    memcpy(bytes, text->bytes, text->size);
  text->bytes = bytes;
}

void pm_text_append(pm_text *text, const void *bytes, size_t size) {
  reserve(text, size);
  if (size)
    memcpy(text->bytes + text->size, bytes, size);
  text->size += size;
  text->bytes[text->size] = '\0';
}

void pm_text_add(pm_text *text, const char *string) {
  pm_text_append(text, string, strlen(string));
}

PM_PRINTF(2, 0) static void add_formatted(pm_text *text, const char *format, va_list arguments) {
  char buffer[256];
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(buffer, sizeof buffer, format, arguments);
  if (length >= (int)sizeof buffer) {
    reserve(text, (size_t)length);
    vsnprintf(text->bytes + text->size, (size_t)length + 1, format, again);
    text->size += (size_t)length;
  } else {
    pm_text_append(text, buffer, length < 0 ? 0 : (size_t)length);
  }
  va_end(again);
}

void pm_text_format(pm_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_formatted(text, format, arguments);
  va_end(arguments);
}

void pm_text_separate(pm_text *text, const char *separator) {
  if (text->size)
    pm_text_add(text, separator);
}

const char *pm_text_string(const pm_text *text) {
  return text->bytes ? text->bytes : "";
}

char *pm_copy_bytes(pm_arena *arena, const void *bytes, size_t size) {
  char *copy = pm_alloc(arena, size + 1, 1);
  return size ? memcpy(copy, bytes, size) : copy;
}

char *pm_copy_string(pm_arena *arena, const char *string) {
  return string ? pm_copy_bytes(arena, string, strlen(string)) : NULL;
}

char *pm_format(pm_arena *arena, const char *format, ...) {
  pm_text text = {.arena = arena};
  va_list arguments;
  va_start(arguments, format);
  add_formatted(&text, format, arguments);
  va_end(arguments);
  return text.bytes;
}

bool pm_equal(const char *a, const char *b) {
  return a == b || (a && b && strcmp(a, b) == 0);
}

bool pm_starts_with(const char *string, const char *prefix) {
  return string && strncmp(string, prefix, strlen(prefix)) == 0;
}

int pm_find_name(const char *const *names, size_t count, const char *name) {
  for (size_t i = 0; name && i < count; i++)
    if (pm_equal(names[i], name))
      return (int)i;
  return -1;
}

enum { LONGEST_COMPARED_NAME = 63 };

static size_t edit_distance(const char *a, const char *b) {
  size_t row[LONGEST_COMPARED_NAME + 1];
  size_t columns = strlen(b);
  if (columns > LONGEST_COMPARED_NAME || strlen(a) > LONGEST_COMPARED_NAME)
    return SIZE_MAX;
  for (size_t j = 0; j <= columns; j++)
    row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= columns; j++) {
      size_t replace = diagonal + (*a != b[j - 1]);
      size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = replace < gap ? replace : gap;
    }
  }
  return row[columns];
}

const char *pm_nearest_name(const char *const *names, size_t count, const char *name) {
  const char *nearest = NULL;
  size_t best = strlen(name) / 3 + 2;
  for (size_t i = 0; i < count; i++) {
    size_t distance = names[i] ? edit_distance(name, names[i]) : SIZE_MAX;
    if (distance < best) {
      best = distance;
      nearest = names[i];
    }
  }
  return nearest;
}

const char *pm_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

void pm_error_set(pm_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}
