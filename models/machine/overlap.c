/* Overlap rules.  Sums and maxima may nest freely; since a + max(b, c) = max(a + b, a + c), each
   rule is kept as one maximum of sums.  So "max(T_OL, T_nOL + max(L2, L3))" has three sums, and
   with T_OL = 4, T_nOL = 2, L2 = 3 and L3 = 5 cycles it gives max(4, 5, 7) = 7. */
#include "machine/machine.h"

#include "base/number.h"

#include <string.h>

enum { MAX_NESTING = 8 };

static const char *const term_names[PM_TERMS] = {
    "T_OL",    "T_nOL",    "L2",     "L2.load",     "L2.store",    "L3",
    "L3.load", "L3.store", "memory", "memory.load", "memory.store"};

static const char *const too_complex = "a simpler rule";

static const char *parse_sum(const char **text, int depth, pm_overlap *sum);

static bool take(const char **text, const char *token) {
  *text += strspn(*text, " \t\r\n");
  if (!pm_starts_with(*text, token))
    return false;
  *text += strlen(token);
  return true;
}

static const char *parse_max(const char **text, int depth, pm_overlap *max) {
  if (depth > MAX_NESTING)
    return too_complex;
  if (!take(text, "("))
    return "'(' after max";
  do {
    pm_overlap argument;
    const char *expected = parse_sum(text, depth + 1, &argument);
    if (expected)
      return expected;
    if (max->count + argument.count > PM_MAX_SUMS)
      return too_complex;
    memcpy(max->sums + max->count, argument.sums, argument.count * sizeof *argument.sums);
    max->count += argument.count;
  } while (take(text, ","));
  return take(text, ")") ? NULL : "',' or ')'";
}

static const char *parse_operand(const char **text, int depth, pm_overlap *operand) {
  operand->count = 0;
  if (take(text, "max"))
    return parse_max(text, depth, operand);
  size_t length = strcspn(*text, " \t\r\n+,()");
  for (uint32_t term = 0; term < PM_TERMS; term++)
    if (strlen(term_names[term]) == length && take(text, term_names[term])) {
      operand->sums[operand->count++] = 1U << term;
      return NULL;
    }
  return "max(...), T_OL, T_nOL, or L2, L3 or memory, each with an optional .load or .store";
}

static const char *parse_sum(const char **text, int depth, pm_overlap *sum) {
  *sum = (pm_overlap){.count = 1};
  do {
    pm_overlap operand;
    const char *expected = parse_operand(text, depth, &operand);
    if (expected)
      return expected;
    if (sum->count * operand.count > PM_MAX_SUMS)
      return too_complex;
    pm_overlap left = *sum;
    sum->count = 0;
    for (uint32_t i = 0; i < left.count; i++)
      for (uint32_t j = 0; j < operand.count; j++) {
        if (left.sums[i] & operand.sums[j])
          return "each term at most once in a sum";
        sum->sums[sum->count++] = left.sums[i] | operand.sums[j];
      }
  } while (take(text, "+"));
  return NULL;
}

const char *pm_overlap_parse(const char *text, pm_overlap *overlap) {
  const char *rest = text;
  const char *expected = parse_sum(&rest, 0, overlap);
  overlap->text = text;
  if (!expected && rest[strspn(rest, " \t\r\n")])
    return "'+' or the end of the rule";
  return expected;
}

double pm_overlap_apply(const pm_overlap *overlap, const double terms[PM_TERMS]) {
  double longest = 0;
  for (uint32_t i = 0; i < overlap->count; i++) {
    double sum = 0;
    for (uint32_t left = overlap->sums[i]; left; left &= left - 1)
      sum += terms[__builtin_ctz(left)];
    longest = pm_max(longest, sum);
  }
  return longest;
}
