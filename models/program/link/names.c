#include "program/link/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Whether TAIL is all of TEXT, or its end after one of the SEPARATORS. */
static bool ends_with_p(const char *text, const char *tail, const char *separators) {
  size_t length = strlen(text);
  size_t part = strlen(tail);
  return part <= length && (part == length || strchr(separators, text[length - part - 1])) &&
         pm_equal(text + length - part, tail);
}

static bool path_ends_with_p(const char *path, const char *tail) {
  while (pm_starts_with(tail, "./") || pm_starts_with(tail, "../"))
    tail = strchr(tail, '/') + 1;
  return ends_with_p(path, tail, "/");
}

bool pm_names_file_p(const char *wanted, const char *file) {
  return path_ends_with_p(file, wanted) || path_ends_with_p(wanted, file);
}

bool pm_fortran_file_p(const char *file) {
  const char *dot = strrchr(file, '.');
  return dot && tolower((unsigned char)dot[1]) == 'f';
}

/* Returns NAME without its module, as in "m::f" or "__m_MOD_f", and without a last underscore. */
static const char *plain_fortran(pm_arena *arena, const char *name) {
  const char *module = strstr(name, "_MOD_");
  const char *colon = strrchr(name, ':');
  name = module ? module + strlen("_MOD_") : colon ? colon + 1 : name;
  size_t length = strlen(name);
  return pm_copy_bytes(arena, name, length - (length && name[length - 1] == '_'));
}

static const char *without_template_arguments(pm_arena *arena, const char *name) {
  char *plain = pm_copy_string(arena, name);
  char *end = plain;
  for (int depth = 0; *name; name++) {
    depth += *name == '<';
    if (!depth)
      *end++ = *name;
    depth -= depth && *name == '>';
  }
  *end = '\0';
  return plain;
}

bool pm_names_function_p(pm_arena *arena, const char *wanted, const char *name, bool fortran,
                         pm_demangler *demangle) {
  if (pm_equal(wanted, name))
    return true;
  if (fortran)
    return strcasecmp(plain_fortran(arena, wanted), plain_fortran(arena, name)) == 0;
  if (!pm_starts_with(name, "_Z"))
    return false;
  const char *known = demangle(arena, name, strchr(wanted, '(') && !strstr(wanted, "operator("));
  /* The loops of a lambda are written in the function around it. */
  const char *plain = without_template_arguments(arena, known);
  const char *parameters = strstr(plain, "{lambda") ? strchr(plain, '(') : NULL;
  /* Some of the scopes, and the result type, may be left out. */
  return ends_with_p(known, wanted, ": ") || ends_with_p(plain, wanted, ": ") ||
         (parameters &&
          ends_with_p(pm_copy_bytes(arena, plain, (size_t)(parameters - plain)), wanted, ": "));
}
