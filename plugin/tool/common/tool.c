#include "tool/common/tool.h"

#include "tool/common/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Messages quote names from files, which must not steer the terminal. */
void pm_report(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fputs("perfmodel: ", stderr);
  pm_write_lines(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
}

const char *pm_option_value(const pm_command *command, const char *name) {
  const char *value = NULL;
  PM_EACH(given, command->given)
    if (pm_equal(given->name, name))
      value = given->value;
  return value;
}

bool pm_option_choice(const pm_command *command, const char *name, const char *choices,
                      uint32_t *position) {
  const char *value = pm_option_value(command, name);
  pm_error error;
  return !value || pm_read_choice(choices, value, position, &error) ||
         PM_COMPLAIN("--%s: %s", name, error.message);
}

const char *pm_real_path(pm_arena *arena, const char *path) {
  char *resolved = realpath(path, NULL);
  path = resolved ? pm_copy_string(arena, resolved) : path;
  free(resolved);
  return path;
}

const char *pm_head_of(pm_arena *arena, const char *path) {
  enum { HEAD_BYTES = 64 };
  char *head = pm_alloc(arena, HEAD_BYTES, 1);
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  bool read = file && fgets(head, HEAD_BYTES, file);
  if (file)
    fclose(file);
  return read ? head : "";
}
