#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_MANTISSA = 1000, MAX_EXPONENT = 60 };

/* Scales by ten to the EXPONENT with a single rounding wherever that power is exact. */
static double scale(double value, int exponent) {
  double power = 1;
  for (int i = abs(exponent); i > 0; i--)
    power *= 10;
  return exponent < 0 ? value / power : value * power;
}

static bool whole_p(double value) {
  return fabs(value) < 0x1p53 && value == (double)(int64_t)value;
}

pm_decimal pm_to_decimal(double value) {
  pm_decimal decimal = {0, 0};
  if (whole_p(value)) {
    decimal.mantissa = (int64_t)value;
  } else {
    /* This may miss by one next to a power of ten, to which the value rounds either way. */
    double digits = fabs(value);
    for (; digits < LEAST_MANTISSA && decimal.exponent >= -MAX_EXPONENT; digits *= 10)
      decimal.exponent--;
    for (; digits >= 10 * LEAST_MANTISSA && decimal.exponent <= MAX_EXPONENT; digits /= 10)
      decimal.exponent++;
    if (decimal.exponent > MAX_EXPONENT)
      return (pm_decimal){value < 0 ? -1 : 1, MAX_EXPONENT};
    if (decimal.exponent >= -MAX_EXPONENT)
      decimal.mantissa = (int64_t)(scale(value, -decimal.exponent) + copysign(0.5, value));
  }
  if (!decimal.mantissa)
    return (pm_decimal){0, 0};
  for (; decimal.mantissa % 10 == 0 && decimal.exponent < MAX_EXPONENT; decimal.exponent++)
    decimal.mantissa /= 10;
  return decimal;
}

double pm_from_decimal(pm_decimal decimal) {
  return scale((double)decimal.mantissa, decimal.exponent);
}

double pm_stored_value(double value) {
  if (whole_p(value))
    return value + 0.0; /* not minus zero */
  return isfinite(value) ? pm_from_decimal(pm_to_decimal(value)) : NAN;
}

double pm_round_digits(double value, int digits, double (*rounding)(double)) {
  if (!(value > 0) || isinf(value))
    return value;
  int exponent = (int)floor(log10(value)) - digits + 1;
  return scale(rounding(scale(value, -exponent)), exponent);
}

const char *pm_show_number(pm_arena *arena, double value) {
  if (!isfinite(value))
    return "?";
  if (fabs(value) >= 1e15)
    return pm_format(arena, "%.2e", value);
  if (fabs(value) >= 100 || value == (double)(int64_t)value)
    return pm_format(arena, "%lld", llround(value));
  return pm_format(arena, fabs(value) < 1 ? "%.2g" : "%.3g", value);
}

const char *pm_figure(pm_arena *arena, double value) {
  if (!isfinite(value))
    return "-";
  return fabs(value) >= 1e6 ? pm_format(arena, "%.3g", value) : pm_show_number(arena, value);
}

const char *pm_seconds_text(pm_arena *arena, double seconds) {
  static const char *const units[] = {"s", "ms", "us", "ns"};
  size_t unit = 0;
  if (!isfinite(seconds))
    return "unknown";
  for (; unit + 1 < PM_COUNT_OF(units) && seconds > 0 && seconds < 1; unit++)
    seconds *= 1000;
  return pm_format(arena, "%s %s", pm_show_number(arena, seconds), units[unit]);
}

const char *pm_take_prefix(double *count) {
  static const char *const prefixes[] = {"", "k", "M", "G", "T"};
  size_t prefix = 0;
  for (; prefix + 1 < PM_COUNT_OF(prefixes) && isfinite(*count) && *count >= 1000; prefix++)
    *count /= 1000;
  return prefixes[prefix];
}

const char *pm_bytes_text(pm_arena *arena, double bytes) {
  const char *prefix = pm_take_prefix(&bytes);
  return bytes > 0 ? pm_format(arena, "%s %sB", pm_show_number(arena, bytes), prefix) : "-";
}

static bool digit_p(char c) {
  return c >= '0' && c <= '9';
}

const char *pm_scan_number(const char *text, double *value) {
  double sign = *text == '-' ? -1 : 1;
  double mantissa = 0;
  long exponent = 0;
  text += *text == '-' || *text == '+';
  if (!digit_p(text[0]) && !(text[0] == '.' && digit_p(text[1])))
    return NULL;
  for (; digit_p(*text); text++)
    mantissa = mantissa * 10 + (*text - '0');
  if (*text == '.')
    for (text++; digit_p(*text); text++, exponent--)
      mantissa = mantissa * 10 + (*text - '0');
  if ((*text == 'e' || *text == 'E') && digit_p(text[1 + (text[1] == '-' || text[1] == '+')])) {
    char *end;
    long written = strtol(text + 1, &end, 10);
    if (written > MAX_EXPONENT || written < -MAX_EXPONENT)
      return NULL;
    exponent += written;
    text = end;
  }
  if (exponent < -MAX_EXPONENT)
    return NULL;
  *value = sign * scale(mantissa, (int)exponent);
  return isfinite(*value) ? text : NULL;
}

/* Returns the digits at TEXT, after any sign, and sets *REST to what follows them. */
static size_t leading_digits(const char *text, const char **rest) {
  text += *text == '-' || *text == '+';
  *rest = text + strspn(text, "0123456789");
  return (size_t)(*rest - text);
}

bool pm_ambiguous_whole_p(const char *text) {
  const char *rest;
  size_t digits = leading_digits(text, &rest);
  if (digits && rest[-(ptrdiff_t)digits] == '0')
    return digits > 1;
  return digits && digits <= 3 && *rest == '.' && leading_digits(rest + 1, &rest) == 3 &&
         *rest != 'e' && *rest != 'E';
}

const char *pm_number_hint(const char *text) {
  const char *rest;
  size_t digits = text ? leading_digits(text, &rest) : 0;
  if (digits && *rest && strchr(",_' ", *rest) && digit_p(rest[1]))
    return "; write numbers with a decimal point, and without separators of thousands";
  if (!digits || !pm_ambiguous_whole_p(text))
    return "";
  return rest[-(ptrdiff_t)digits] == '0'
             ? "; a leading zero could mean octal, so leave it out"
             : "; in a whole number, a point could separate thousands, so leave it out";
}

static int ascending(const void *a, const void *b) {
  double left = *(const double *)a;
  double right = *(const double *)b;
  return (left > right) - (left < right);
}

void pm_sort_numbers(pm_numbers *numbers) {
  if (numbers->count > 1)
    qsort(numbers->at, numbers->count, sizeof *numbers->at, ascending);
}

double pm_quantile(pm_numbers *numbers, double share) {
  pm_sort_numbers(numbers);
  return numbers->count ? numbers->at[(uint32_t)(share * (numbers->count - 1) + 0.5)] : NAN;
}

/* The high half of a linear congruential generator with Knuth's MMIX constants. */
uint64_t pm_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return *seed >> 32;
}

double pm_common_divisor(double a, double b) {
  b = fabs(b);
  if (!(b < 0x1p63 && a < 0x1p63) || b != (double)(int64_t)b)
    return 1;
  int64_t divisor = (int64_t)a;
  for (int64_t rest = (int64_t)b; rest;) {
    int64_t next = divisor % rest;
    divisor = rest;
    rest = next;
  }
  return (double)divisor;
}
