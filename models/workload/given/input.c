#include "workload/given/input.h"

#include "base/number.h"
#include "machine/units.h"
#include "workload/given/expression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_VALUE = 256 };
static const double largest_size = 1e15;
static const char *const prefixes[] = {PM_TRIPS, PM_BRANCH, PM_PATTERN, PM_SAME, PM_LOCALITY};

const char *pm_size_name(pm_arena *arena, const pm_size_input *input) {
  return input->function ? pm_format(arena, "%s:%s", input->function, input->symbol)
                         : input->symbol;
}

bool pm_located_size_p(const char *symbol) {
  return pm_starts_with(symbol, PM_TRIPS) || pm_starts_with(symbol, PM_BRANCH) ||
         pm_starts_with(symbol, PM_PATTERN);
}

uint32_t pm_input_line(const pm_size_input *input) {
  const char *colon = strrchr(input->symbol, ':');
  return colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
}

static const char *trimmed(pm_arena *arena, const char *start, const char *end) {
  while (start < end && strchr(" \t", *start))
    start++;
  while (start < end && strchr(" \t", end[-1]))
    end--;
  return pm_copy_bytes(arena, start, (size_t)(end - start));
}

/* C++ names hold "::", and FILE:LINE a colon of its own. */
bool pm_read_size_name(pm_arena *arena, const char *name, pm_size_input *input, pm_error *error) {
  const char *colon = NULL;
  for (const char *at = name; *at && *at != '@'; at++)
    colon = *at == ':' ? at : colon;
  input->symbol = trimmed(arena, colon ? colon + 1 : name, strchr(name, '\0'));
  input->function = colon ? trimmed(arena, name, colon) : NULL;
  const char *rest = strchr(input->symbol, '@');
  bool known = !rest;
  for (size_t i = 0; i < PM_COUNT_OF(prefixes); i++)
    known |= pm_starts_with(input->symbol, prefixes[i]);
  if (!known)
    return PM_FAIL(error, "expected trips@, branch@, pattern@, same@ or locality@, found '%s'",
                   name);
  if (!*input->symbol || colon == name || (rest && !rest[1]))
    return PM_FAIL(error, "expected [FUNCTION:]SYMBOL=VALUE, such as n=4000, found '%s'", name);
  const char *line = strrchr(input->symbol, ':');
  bool located = line && line[1] && !line[1 + strspn(line + 1, "0123456789")];
  if (!located && pm_located_size_p(input->symbol))
    return PM_FAIL(error, "expected %.*sFILE:LINE, found '%s'",
                   (int)strcspn(input->symbol, "@") + 1, input->symbol, input->symbol);
  return true;
}

static bool read_locality(const char *text, double *bytes, pm_error *error) {
  *bytes = pm_equal(text, "random") ? PM_ANYWHERE : 0;
  return *bytes > 0 || pm_equal(text, "local") || pm_read_quantity(text, PM_BYTES, bytes) ||
         PM_FAIL(error, "expected local, random or a size such as '4 MiB', found '%s'", text);
}

static bool read_pattern(const char *text, double *share, pm_error *error) {
  double value = pm_equal(text, "random");
  const char *rest = value > 0 || pm_equal(text, "regular") ? "" : pm_scan_number(text, &value);
  *share = pm_stored_value(value);
  return (rest && !*rest && value >= 0 && value <= 1) ||
         PM_FAIL(error, "expected regular, random or a share from 0 to 1, found '%s'%s", text,
                 pm_number_hint(text));
}

static bool parenthesised_p(const char *text) {
  int depth = *text == '(';
  for (text += depth; depth && *text; text++)
    if ((depth += (*text == '(') - (*text == ')')) == 0)
      return !text[1];
  return false;
}

bool pm_read_size_value(pm_arena *arena, const char *text, pm_size_input *input, pm_error *error) {
  if (pm_starts_with(input->symbol, PM_LOCALITY))
    return read_locality(text, &input->value, error);
  if (pm_starts_with(input->symbol, PM_PATTERN))
    return read_pattern(text, &input->value, error);
  if (pm_starts_with(input->symbol, PM_SAME)) {
    input->text = pm_copy_string(arena, text);
    return *text || PM_FAIL(error, "expected the name of an array for %s", input->symbol);
  }
  double value;
  pm_error syntax;
  if (strlen(text) > LONGEST_VALUE)
    return PM_FAIL(error, "longer than the limit of %d characters", LONGEST_VALUE);
  bool counts = !strchr(input->symbol, '@');
  if (counts && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)) {
    input->value = strcasecmp(text, "true") == 0;
    return true;
  }
  bool valid = (counts && pm_read_quantity(text, PM_BYTES, &value) && strchr(text, 'B')) ||
               (pm_evaluate(text, NULL, NULL, &value, &syntax) && !(fabs(value) > largest_size) &&
                !(counts && pm_ambiguous_whole_p(text)));
  if (pm_starts_with(input->symbol, PM_BRANCH)) {
    input->value = valid ? pm_stored_value(value) : 0;
    return (valid && value >= 0 && value <= 1) ||
           PM_FAIL(error, "expected a probability from 0 to 1, found '%s'%s", text,
                   pm_number_hint(text));
  }
  input->doubtful = valid && counts && !(value > 0) && !parenthesised_p(text);
  if (valid && isnan(value)) {
    input->text = pm_copy_string(arena, text);
    return true;
  }
  input->value = valid ? pm_stored_value(value) : 0;
  if (pm_starts_with(input->symbol, PM_TRIPS))
    return (valid && value >= 0) || PM_FAIL(error, "expected a trip count from 0 up, found '%s'%s",
                                            text, pm_number_hint(text));
  return (valid && value == floor(value)) ||
         PM_FAIL(error,
                 "expected a whole number for %s, such as 4000 or 1e6, or an expression such as 2 "
                 "* m, found '%s'%s",
                 input->symbol, text, pm_number_hint(text));
}

bool pm_add_size_input(pm_arena *arena, pm_size_inputs *inputs, const char *text, pm_error *error) {
  const char *equals = text ? strrchr(text, '=') : NULL;
  pm_size_input input = {0};
  if (!equals || equals == text)
    return PM_FAIL(error, "expected [FUNCTION:]SYMBOL=VALUE, such as n=4000, found '%s'",
                   text ? text : "");
  if (!pm_read_size_name(arena, pm_copy_bytes(arena, text, (size_t)(equals - text)), &input, error))
    return false;
  if (!strchr(input.symbol, '@') && strchr(input.symbol, '='))
    return PM_FAIL(error, "expected one size, found '%s'; give each on its own", text);
  if (!pm_read_size_value(arena, trimmed(arena, equals + 1, strchr(equals, '\0')), &input, error))
    return false;
  *PM_PUSH(arena, *inputs) = input;
  return true;
}
