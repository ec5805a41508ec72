#include "machine/units.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

typedef struct unit {
  pm_dimension dimension;
  const char *name;
  double size;
  bool written; /* the others are only read */
} unit;

/* Largest first.  kB, MB and GB are refused for sizes: data sheets mean powers of two by them. */
static const unit units[] = {
    {PM_COUNT, "", 1, true},
    {PM_AMOUNT, "", 1, true},
    {PM_SHARE, "%", 0.01, true},
    {PM_BYTES, "GiB", 0x1p30, true},
    {PM_BYTES, "MiB", 0x1p20, true},
    {PM_BYTES, "KiB", 0x1p10, true},
    {PM_BYTES, "B", 1, true},
    {PM_BYTES, "", 1, false},
    {PM_HERTZ, "GHz", 1e9, true},
    {PM_HERTZ, "MHz", 1e6, true},
    {PM_HERTZ, "kHz", 1e3, false},
    {PM_HERTZ, "Hz", 1, true},
    {PM_BYTES_PER_SECOND, "TB/s", 1e12, false},
    {PM_BYTES_PER_SECOND, "GiB/s", 0x1p30, false},
    {PM_BYTES_PER_SECOND, "GB/s", 1e9, true},
    {PM_BYTES_PER_SECOND, "MiB/s", 0x1p20, false},
    {PM_BYTES_PER_SECOND, "MB/s", 1e6, true},
    {PM_BYTES_PER_CYCLE, "B/cy", 1, true},
    {PM_BYTES_PER_CYCLE, "B/cycle", 1, false},
    {PM_SECONDS, "ms", 1e-3, false},
    {PM_SECONDS, "us", 1e-6, true},
    {PM_SECONDS, "\u00b5s", 1e-6, false},
    {PM_SECONDS, "\u03bcs", 1e-6, false},
    {PM_SECONDS, "ns", 1e-9, true},
    {PM_CYCLES, "cy", 1, true},
    {PM_CYCLES, "cycles", 1, false},
    {PM_CYCLES, "cycle", 1, false},
};

/* Figures keep this many digits, so that 2.7 GHz and 2700 MHz are the same number. */
enum { DIGITS = 12 };
static const char no_break_space[] = "\u00a0";
static const double smallest_figure = 1e-12;
/* Beyond these, the unit or a separator of thousands has been mistaken. */
static const double slowest_clock = 1e7, fastest_clock = 1e11;

bool pm_read_quantity(const char *text, pm_dimension dimension, double *value) {
  double number;
  const char *rest = text ? pm_scan_number(text, &number) : NULL;
  if (!rest)
    return false;
  rest += strspn(rest, " \t");
  rest += pm_starts_with(rest, no_break_space) ? strlen(no_break_space) : 0;
  for (const unit *u = units; u < units + PM_COUNT_OF(units); u++) {
    if (u->dimension != dimension || strcmp(rest, u->name) != 0)
      continue;
    double figure = pm_round_digits(number * u->size, DIGITS, round);
    bool whole = dimension == PM_COUNT || (dimension == PM_BYTES && u->size == 1);
    if (figure < smallest_figure || figure > PM_LARGEST_FIGURE ||
        (dimension == PM_COUNT && figure > INT32_MAX) ||
        (dimension == PM_HERTZ && (figure < slowest_clock || figure > fastest_clock)) ||
        (whole && (figure != floor(figure) || pm_ambiguous_whole_p(text))))
      return false;
    *value = dimension == PM_BYTES ? ceil(figure) : figure;
    return true;
  }
  return false;
}

const char *pm_show_quantity(pm_arena *arena, double value, pm_dimension dimension) {
  value = pm_round_digits(value, DIGITS, round); /* as it will be read again */
  const unit *chosen = &units[0];
  for (const unit *u = units; u < units + PM_COUNT_OF(units); u++) {
    if (u->dimension != dimension || !u->written)
      continue;
    chosen = u;
    if (value >= u->size && (dimension != PM_BYTES || fmod(value, u->size) == 0))
      break;
  }
  return pm_format(arena, "%.*g%s%s", DIGITS, value / chosen->size, *chosen->name ? " " : "",
                   chosen->name);
}
