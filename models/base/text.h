/* Strings and byte buffers in an arena, and error reports. */
#ifndef PM_BASE_TEXT_H
#define PM_BASE_TEXT_H

#include "base/arena.h"

#include <stdbool.h>

#define PM_PRINTF(string, first) __attribute__((__format__(__printf__, string, first)))

/* A buffer that is always NUL-terminated once written to.  Set ARENA and zero the rest. */
typedef struct pm_text {
  pm_arena *arena;
  char *bytes;
  size_t size, capacity;
} pm_text;

/* Makes room for EXTRA more bytes and a terminator, and returns where they go. */
char *pm_text_room(pm_text *text, size_t extra);
void pm_text_append(pm_text *text, const void *bytes, size_t size);
void pm_text_add(pm_text *text, const char *string);
void pm_text_format(pm_text *text, const char *format, ...) PM_PRINTF(2, 3);
/* Adds SEPARATOR unless TEXT is empty. */
void pm_text_separate(pm_text *text, const char *separator);
/* Returns the contents; "" if there are none. */
const char *pm_text_string(const pm_text *text);

char *pm_copy_bytes(pm_arena *arena, const void *bytes, size_t size);
char *pm_copy_string(pm_arena *arena, const char *string);
char *pm_format(pm_arena *arena, const char *format, ...) PM_PRINTF(2, 3);

const char *pm_join(pm_arena *arena, pm_strings words, const char *separator);
/* Returns the words between the spaces of TEXT, which may be NULL. */
pm_strings pm_split(pm_arena *arena, const char *text);

/* These take NULL as a string that equals only itself and has no prefix. */
static inline bool pm_equal(const char *a, const char *b) {
  return a && b ? *a == *b && __builtin_strcmp(a, b) == 0 : a == b;
}

static inline bool pm_starts_with(const char *string, const char *prefix) {
  for (; string && *prefix && *string == *prefix; string++)
    prefix++;
  return string && !*prefix;
}

/* Returns the position of NAME among the COUNT strings of NAMES, or -1. */
int pm_find_name(const char *const *names, size_t count, const char *name);
/* Returns the candidate that NAME is probably a misspelling of, or NULL. */
const char *pm_nearest_name(const char *const *names, size_t count, const char *name);
/* Returns "did you mean 'x'?", or else "expected one of x, y". */
const char *pm_suggestion(pm_arena *arena, const char *const *names, size_t count,
                          const char *name);

/* Reads the character at TEXT into *CODE, and returns its bytes; 0 if it is not UTF-8. */
size_t pm_read_utf8(const char *text, uint32_t *code);
/* Returns TEXT, or a copy with a question mark for each byte that is not UTF-8. */
const char *pm_as_utf8(pm_arena *arena, const char *text);
/* Adds TEXT to OUT as a quoted scalar of YAML.  Bytes that are not UTF-8 become question marks. */
void pm_add_quoted(pm_text *out, const char *text);

/* Returns PATH without its folders. */
const char *pm_base_name(const char *path);

/* A message for the user, with the place in the input first where there is one. */
typedef struct pm_error {
  char message[1024];
} pm_error;

void pm_error_set(pm_error *error, const char *format, ...) PM_PRINTF(2, 3);
/* Sets the message and yields false. */
#define PM_FAIL(error, ...) (pm_error_set((error), __VA_ARGS__), false)

#endif
