/* Decides which symbols and loops a size given by the user is meant for. */
#include "cpu/sizes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool same_name_p(const char *a, const char *b, bool ignore_case) {
  while (*a &&
         (*a == *b || (ignore_case && tolower((unsigned char)*a) == tolower((unsigned char)*b)))) {
    a++;
    b++;
  }
  return !*a && !*b;
}

/* Whether WHOLE is TAIL, or ends in SEPARATOR and TAIL. */
static bool ends_with_p(const char *whole, char separator, const char *tail, bool ignore_case) {
  size_t length = strlen(whole);
  size_t part = strlen(tail);
  return part <= length && (part == length || whole[length - part - 1] == separator) &&
         same_name_p(whole + length - part, tail, ignore_case);
}

/* Returns the end of the identifier NAME, of LENGTH bytes, in the mangled C++ name MANGLED. */
static const char *find_identifier(const char *mangled, const char *name, size_t length) {
  while (*mangled) {
    if (!isdigit((unsigned char)*mangled)) {
      mangled++;
      continue;
    }
    char *text;
    size_t size = strtoul(mangled, &text, 10);
    if (size == length && strncmp(text, name, length) == 0)
      return text + length;
    mangled = size <= strlen(text) && *text != '_' ? text + size : text;
  }
  return NULL;
}

static bool names_function_p(const char *wanted, const char *function, bool ignore_case) {
  if (same_name_p(wanted, function, ignore_case))
    return true;
  if (!pm_starts_with(function, "_Z"))
    return false;
  while (function && *wanted) {
    size_t length = strcspn(wanted, ":");
    function = find_identifier(function, wanted, length);
    wanted += length + strspn(wanted + length, ":");
  }
  return function != NULL;
}

static bool in_function_p(const char *wanted, const pm_place *place, bool ignore_case) {
  bool found = !wanted || names_function_p(wanted, place->function, ignore_case);
  PM_EACH(frame, place->inlined_into)
    found = found || names_function_p(wanted, frame->function, ignore_case);
  return found;
}

uint32_t pm_input_line(const pm_size_input *input) {
  const char *colon = strrchr(input->symbol, ':');
  return colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
}

bool pm_input_names_file_p(const pm_size_input *input, const pm_loop *loop) {
  const char *start = strchr(input->symbol, '@');
  const char *colon = strrchr(input->symbol, ':');
  char file[1024];
  if (!start || !colon || colon < start || (size_t)(colon - start) > sizeof file)
    return false;
  size_t length = (size_t)(colon - start) - 1;
  memcpy(file, start + 1, length);
  file[length] = '\0';
  return (ends_with_p(loop->place.file, '/', file, false) ||
          ends_with_p(file, '/', loop->place.file, false)) &&
         in_function_p(input->function, &loop->place, true);
}

bool pm_input_names_loop_p(const pm_size_input *input, const pm_loop *loop) {
  return pm_starts_with(input->symbol, PM_TRIPS) && pm_input_line(input) == loop->place.line &&
         !(loop->flags & PM_LOOP_SYNTHETIC) && pm_input_names_file_p(input, loop);
}

/* Whether the loop at PLACE comes after the pragma of INPUT, if it has one.  An inlined loop does
   if a call on the way to it does. */
static bool after_pragma_p(const pm_size_input *input, const pm_place *place) {
  bool after =
      place->line >= input->line && (!input->function || !input->line ||
                                     names_function_p(input->function, place->function, false));
  PM_EACH(frame, place->inlined_into)
    after |= frame->line >= input->line &&
             (!input->function || names_function_p(input->function, frame->function, false));
  return after;
}

bool pm_input_names_symbol_p(const pm_size_input *input, const pm_nest *nest, const char *name) {
  if (!name || !ends_with_p(name, '.', input->symbol, nest->ignores_case))
    return false;
  PM_EACH(loop, nest->loops)
    if (in_function_p(input->function, &loop->place, nest->ignores_case) &&
        after_pragma_p(input, &loop->place))
      return true;
  return false;
}

const pm_size_input *pm_input_for_symbol(const pm_size_inputs *inputs, const pm_nest *nest,
                                         const char *name) {
  const pm_size_input *found = NULL;
  int best = 0;
  PM_EACH(input, *inputs) {
    /* A size for one function overrides a size for all, and any other a pragma. */
    int rank = (input->function != NULL) + 2 * !input->line;
    if (rank >= best && pm_input_names_symbol_p(input, nest, name)) {
      found = input;
      best = rank;
    }
  }
  return found;
}
