#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *pm_text_room(pm_text *text, size_t extra) {
  if (extra >= text->capacity - text->size) {
    text->capacity = 2 * text->size + extra + 32;
    char *bytes = pm_reserve(text->arena, text->capacity, 1);
    text->bytes = text->size ? memcpy(bytes, text->bytes, text->size) : bytes;
  }
  return text->bytes + text->size;
}

void pm_text_append(pm_text *text, const void *bytes, size_t size) {
  char *end = pm_text_room(text, size);
  if (size)
    memcpy(end, bytes, size);
  end[size] = '\0';
  text->size += size;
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
    vsnprintf(pm_text_room(text, (size_t)length), (size_t)length + 1, format, again);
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
  char *copy = pm_reserve(arena, size + 1, 1);
  copy[size] = '\0';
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

const char *pm_join(pm_arena *arena, pm_strings words, const char *separator) {
  pm_text text = {.arena = arena};
  PM_EACH(word, words) {
    pm_text_separate(&text, separator);
    pm_text_add(&text, *word);
  }
  return pm_text_string(&text);
}

pm_strings pm_split(pm_arena *arena, const char *text) {
  pm_strings words = {0};
  char *rest = pm_copy_string(arena, text);
  for (const char *word; (word = strsep(&rest, " "));)
    if (*word)
      *PM_PUSH(arena, words) = word;
  return words;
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
      size_t replace = diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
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

const char *pm_suggestion(pm_arena *arena, const char *const *names, size_t count,
                          const char *name) {
  const char *nearest = pm_nearest_name(names, count, name);
  if (nearest)
    return pm_format(arena, "did you mean '%s'?", nearest);
  pm_text list = {.arena = arena};
  for (size_t i = 0; i < count; i++)
    pm_text_format(&list, "%s%s", i ? ", " : "expected one of ", names[i]);
  return pm_text_string(&list);
}

size_t pm_read_utf8(const char *text, uint32_t *code) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  size_t size = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : *bytes >= 0xc0 ? 2 : 1;
  *code = size == 1 ? *bytes : *bytes & 0xffU >> size;
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & 0xc0) != 0x80)
      return 0;
    *code = *code << 6 | (bytes[i] & 0x3f);
  }
  bool surrogate = *code >= 0xd800 && *code < 0xe000;
  return *code < least[size] || *code > (size == 1 ? 0x7f : 0x10ffff) || surrogate ? 0 : size;
}

const char *pm_as_utf8(pm_arena *arena, const char *text) {
  char *copy = NULL;
  uint32_t code;
  for (size_t at = 0; text[at];) {
    size_t size = (unsigned char)text[at] < 0x80 ? 1 : pm_read_utf8(text + at, &code);
    if (!size) {
      copy = copy ? copy : pm_copy_string(arena, text);
      copy[at++] = '?';
    }
    at += size;
  }
  return copy ? copy : text;
}

void pm_add_quoted(pm_text *out, const char *text) {
  pm_text_add(out, "\"");
  for (const char *at = pm_as_utf8(out->arena, text), *next; *at; at = next) {
    uint32_t code;
    next = at + pm_read_utf8(at, &code);
    if (code == '"' || code == '\\')
      pm_text_format(out, "\\%c", *at);
    else if (code < ' ' || (code >= 0x7f && code < 0xa0))
      pm_text_format(out, "\\x%02x", code);
    else if (code == 0x2028 || code == 0x2029 || code == 0xfeff || code == 0xfffe || code == 0xffff)
      pm_text_format(out, "\\u%04x", code);
    else
      pm_text_append(out, at, (size_t)(next - at));
  }
  pm_text_add(out, "\"");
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
