#include "workload/given/matching.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool same_name_p(const char *a, const char *b, bool ignore_case) {
  return (ignore_case ? strcasecmp : strcmp)(a, b) == 0;
}

/* Whether WHOLE is TAIL, or ends in SEPARATOR and TAIL. */
static bool ends_with_p(const char *whole, char separator, const char *tail, bool ignore_case) {
  size_t length = strlen(whole);
  size_t part = strlen(tail);
  return part <= length && (part == length || whole[length - part - 1] == separator) &&
         same_name_p(whole + length - part, tail, ignore_case);
}

/* Whether the digits before END, which come after START, are those of a reference such as S1_. */
static bool substitution_p(const char *start, const char *end) {
  while (end > start && isdigit((unsigned char)end[-1]))
    end--;
  return end > start && strchr("STAt", end[-1]);
}

/* Finds the next identifier of the mangled C++ name at *MANGLED, and moves past it.  Returns its
   length, or 0. */
static size_t next_identifier(const char **mangled) {
  for (const char *at = *mangled; *(at += strcspn(at, "0123456789"));) {
    char *text;
    size_t size = strtoul(at, &text, 10);
    at = text;
    if (size && strnlen(text, size) == size && (*text != '_' || !substitution_p(*mangled, text))) {
      *mangled = text + size;
      return size;
    }
  }
  return 0;
}

/* Returns where the parameters of the MANGLED name start, whose types name no scope of it.  With
   template arguments or a local scope, that would take a demangler; it is then the end. */
static const char *end_of_name(const char *mangled) {
  const char *at = mangled + strlen("_Z");
  bool nested = *at == 'N';
  for (at += strspn(at, nested ? "NKVRO" : ""); *at;) {
    at += *at == 'L' || *at == 'B' ? 1 : pm_starts_with(at, "St") ? 2 : 0;
    if (!isdigit((unsigned char)*at) || !next_identifier(&at))
      break;
    if (!nested)
      return at;
  }
  const char *end = at + strcspn(at, "EI");
  return nested && *end == 'E' && end - at <= 2 ? end : strchr(at, '\0');
}

/* Returns the end of the part of a C++ name that has LENGTH bytes at WANTED, in the mangled name
   from AT on; or NULL.  The part before it, if any, ends at AT and has SCOPE bytes. */
static const char *find_part(const char *at, const char *end, const char *wanted, size_t length,
                             size_t scope) {
  bool destroys = *wanted == '~';
  bool repeats =
      scope && scope == length - destroys && strncmp(at - scope, wanted + destroys, scope) == 0;
  if (!length || pm_starts_with(wanted, "(anonymous namespace)"))
    return at;
  const char *special = repeats ? strchr(at, destroys ? 'D' : 'C') : NULL;
  for (; special && special < end; special = strchr(special + 1, *special))
    if (isdigit((unsigned char)special[1]) && special[2] && strchr("EIB", special[2]))
      return special + 2;
  if (pm_equal(wanted, "operator()"))
    return strstr(at, "clE") ? strstr(at, "clE") : strstr(at, "clI");
  for (size_t size; (size = next_identifier(&at)) && at <= end;)
    if (size == length && strncmp(at - size, wanted, length) == 0)
      return at;
  return NULL;
}

static bool names_function_p(const char *wanted, const pm_frame *frame, bool ignore_case) {
  const char *scopes = strstr(wanted, "::");
  if (same_name_p(wanted, frame->function, ignore_case))
    return true;
  if (frame->module)
    return scopes && same_name_p(scopes + strlen("::"), frame->function, true) &&
           strlen(frame->module) == (size_t)(scopes - wanted) &&
           strncasecmp(wanted, frame->module, strlen(frame->module)) == 0;
  if (!pm_starts_with(frame->function, "_Z"))
    return false;
  const char *at = frame->function;
  const char *end = end_of_name(at);
  for (size_t scope = 0; at && *wanted;) {
    size_t length = strcspn(wanted, ":");
    const char *found = find_part(at, end, wanted, length, scope);
    scope = found == at || *wanted == '(' ? 0 : length;
    at = found;
    wanted += length + strspn(wanted + length, ":");
  }
  return at && at != frame->function;
}

static pm_frame own_frame(const pm_place *place) {
  return (pm_frame){.function = place->function, .line = place->line, .module = place->module};
}

static bool in_function_p(const char *wanted, const pm_place *place, bool ignore_case) {
  pm_frame own = own_frame(place);
  bool found = !wanted || names_function_p(wanted, &own, ignore_case);
  PM_EACH(frame, place->inlined_into)
    found = found || names_function_p(wanted, frame, ignore_case);
  return found;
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
  pm_frame own = own_frame(place);
  bool after = place->line >= input->line &&
               (!input->function || !input->line || names_function_p(input->function, &own, false));
  PM_EACH(frame, place->inlined_into)
    after |= frame->line >= input->line &&
             (!input->function || names_function_p(input->function, frame, false));
  return after;
}

bool pm_input_names_symbol_p(const pm_size_input *input, const pm_nest *nest, const char *name) {
  if (!name || !ends_with_p(name, '.', input->symbol, nest->fortran))
    return false;
  PM_EACH(loop, nest->loops)
    if (in_function_p(input->function, &loop->place, nest->fortran) &&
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

/* ---- The statements that may apply ---- */

static void add_frame_words(pm_words *words, const pm_frame *frame) {
  const char *at = frame->function;
  pm_add_words(words, frame->function);
  pm_add_words(words, frame->module);
  for (size_t size; pm_starts_with(frame->function, "_Z") && (size = next_identifier(&at));)
    pm_add_words(words, pm_copy_bytes(words->arena, at - size, size));
}

static void add_line_words(pm_words *words, uint32_t line) {
  for (uint32_t above = 0; above <= PM_MAX_LINES_BELOW && above <= line; above++)
    pm_add_line_word(words, line - above);
}

void pm_add_nest_words(pm_words *words, const pm_nest *nest) {
  pm_add_words(words, "pitch pitch2 operator anonymous namespace");
  PM_EACH(loop, nest->loops) {
    pm_frame own = own_frame(&loop->place);
    add_frame_words(words, &own);
    PM_EACH(frame, loop->place.inlined_into)
      add_frame_words(words, frame);
    pm_add_words(words, pm_base_name(loop->place.file));
    add_line_words(words, loop->place.line);
  }
  PM_EACH(node, nest->nodes) {
    pm_add_words(words, node->name);
    add_line_words(words, node->line);
  }
  PM_EACH(mapping, nest->mappings)
    pm_add_words(words, mapping->bytes);
}

const pm_inputs *pm_inputs_for_nest(pm_arena *arena, const pm_inputs *inputs, const pm_nest *nest) {
  if (!inputs->sizes.count)
    return inputs;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_words words = {.arena = &scratch};
  pm_add_nest_words(&words, nest);
  pm_inputs *own = PM_NEW(arena, pm_inputs, 1);
  *own = *inputs;
  own->sizes = pm_select_sizes(arena, &inputs->sizes, NULL, &words);
  pm_arena_release(&scratch);
  return own;
}
