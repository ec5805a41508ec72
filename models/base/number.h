/* Figures as they are stored and shown.  An unknown figure is NaN. */
#ifndef PM_BASE_NUMBER_H
#define PM_BASE_NUMBER_H

#include "base/text.h"

/* A stored figure: MANTISSA times ten to the EXPONENT. */
typedef struct pm_decimal {
  int64_t mantissa;
  int exponent;
} pm_decimal;

/* Whole numbers below 2^53 stay exact; other finite values keep four significant digits. */
pm_decimal pm_to_decimal(double value);
double pm_from_decimal(pm_decimal decimal);

/* Returns VALUE as it reads back from a note. */
double pm_stored_value(double value);

/* Rounds positive VALUE to DIGITS significant digits with ROUNDING (floor, ceil or round). */
double pm_round_digits(double value, int digits, double (*rounding)(double));

/* Returns VALUE for a reader: whole from 100 up, else with three significant digits at most. */
const char *pm_show_number(pm_arena *arena, double value);
/* Likewise for a column of a table: with an exponent from a million up, and "-" if unknown. */
const char *pm_figure(pm_arena *arena, double value);
/* Return "1.25 ms" or "unknown", and "32 MB" or "-" for none. */
const char *pm_seconds_text(pm_arena *arena, double seconds);
const char *pm_bytes_text(pm_arena *arena, double bytes);
/* Divides *COUNT by the power of 1000 that suits it, and returns that as "", "k", "M"... */
const char *pm_take_prefix(double *count);

/* Reads a finite decimal number, whatever the locale.  Returns the rest of TEXT, or NULL. */
const char *pm_scan_number(const char *text, double *value);

/* Whether TEXT starts like 4.000 or 010, which as whole numbers can be read in two ways. */
bool pm_ambiguous_whole_p(const char *text);
/* Returns "; " and how to mend the spelling of the refused number TEXT, or else "". */
const char *pm_number_hint(const char *text);

/* Returns the greatest common divisor of the whole number A and of B; 1 if B is not whole. */
double pm_common_divisor(double a, double b);

/* Sorts NUMBERS, the least first. */
void pm_sort_numbers(pm_numbers *numbers);
/* Sorts NUMBERS, and returns the one with SHARE of the others below it; NaN if there is none. */
double pm_quantile(pm_numbers *numbers, double share);

/* Returns the next of a fixed series of well-mixed numbers, and advances *SEED. */
uint64_t pm_random(uint64_t *seed);

static inline double pm_max(double a, double b) {
  return a > b ? a : b;
}

static inline double pm_min(double a, double b) {
  return a < b ? a : b;
}

#endif
