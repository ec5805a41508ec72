#include "cases.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[TIMED_KINDS] = {"value", "double", "float", "long",
                                                    "int",   "short",  "bits"};
static const char *const placement_names[] = {"heap", "staggered", "huge"};

static const char *next_word(char **rest) {
  const char *word = strsep(rest, " \n");
  return word ? word : "";
}

static bool next_number(char **rest, double *number) {
  const char *word = next_word(rest);
  char *end;
  *number = strtod(word, &end);
  return end != word && !*end;
}

static bool read_arguments(char *rest, timed_case *out) {
  double number;
  if (!next_number(&rest, &number) || !(number >= 0 && number <= TIMED_MAX_ARGUMENTS))
    return false;
  out->count = (uint32_t)number;
  for (uint32_t i = 0; i < out->count; i++) {
    int kind = pm_find_name(kind_names, TIMED_KINDS, next_word(&rest));
    if (kind < 0 || !next_number(&rest, &number) || (kind != TIMED_VALUE && !(number > 0)))
      return false;
    out->kinds[i] = kind;
    out->bytes[i] = kind == TIMED_VALUE ? 0 : (size_t)number;
    out->arguments[i].value = number;
  }
  return true;
}

static bool read_case(pm_arena *arena, char *line, timed_case *out, pm_error *error) {
  void *library = dlopen(next_word(&line), RTLD_NOW);
  out->kernel = pm_copy_string(arena, next_word(&line));
  if (library)
    out->call = (timed_caller *)dlsym(library, pm_format(arena, "call_%s", out->kernel));
  if (!out->call)
    return PM_FAIL(error, "%s", dlerror());
  int placement = pm_find_name(placement_names, PM_COUNT_OF(placement_names), next_word(&line));
  out->placement = placement;
  return (placement >= 0 && read_arguments(line, out)) ||
         PM_FAIL(error, "%s: bad arguments", out->kernel);
}

bool timed_read_cases(pm_arena *arena, FILE *input, timed_cases *cases, pm_error *error) {
  char line[4096];
  while (fgets(line, sizeof line, input))
    if (!read_case(arena, line, PM_PUSH(arena, *cases), error))
      return false;
  return cases->count > 0 || PM_FAIL(error, "no cases");
}
