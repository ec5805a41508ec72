/* A flag or an offset may be 0, and a lower bound or a step negative, so a figure alone does not
   show whether it is a mistake.  It is taken for one if a loop has no iterations with it, whatever
   the sizes that are not given, and has some with a positive figure in its place.

   Thus n = 0 is a mistake for `i < n` and for `i < n * m`, but not for `i < m + n`. */
#include "workload/lengths.h"

#include "base/number.h"
#include "dependence/study.h"
#include "workload/sizes/sizes.h"

#include <math.h>

static const double large = 0x1p20;

typedef struct trial {
  const pm_analysis *analysis;
  const pm_size_input **given; /* by atom */
  double *values;              /* likewise */
} trial;

static double least_value(const pm_size_input *input) {
  double least = input->values.count ? INFINITY : input->value;
  PM_EACH(value, input->values)
    least = pm_min(least, *value);
  return least;
}

static bool doubtful_p(const pm_size_input *input) {
  return input && input->doubtful && least_value(input) <= 0;
}

/* Whether there are TRIPS, at the start of the loops around or far into them. */
static bool positive_p(const trial *t, const pm_poly *trips) {
  pm_point point = {.symbols = t->values};
  double first = pm_poly_evaluate(&t->analysis->algebra, trips, &point);
  for (int level = 0; level < PM_MAX_LEVELS; level++)
    point.counters[level] = sqrt(large);
  double later = pm_poly_evaluate(&t->analysis->algebra, trips, &point);
  return (first > 0 && isfinite(first)) || (later > 0 && isfinite(later));
}

/* Tries those of SYMBOLS that are not given at 1, with each alone large, and with all large. */
static bool may_run_p(const trial *t, const pm_poly *trips, const pm_indices *symbols) {
  for (uint32_t turn = 0; turn < symbols->count + 2; turn++) {
    for (uint32_t i = 0; i < symbols->count; i++)
      if (!t->given[symbols->at[i]])
        t->values[symbols->at[i]] = turn == i || turn == symbols->count ? large : 1;
    if (positive_p(t, trips))
      return true;
  }
  return false;
}

/* Returns the symbol whose figure leaves no TRIPS, or 0.  Another doubtful one may hide it, as in a
   product, so those are tried at 1 too. */
static uint32_t find_culprit(pm_arena *arena, const trial *t, const pm_poly *trips) {
  pm_indices symbols = {0};
  pm_poly_symbols(&t->analysis->algebra, trips, arena, &symbols);
  PM_EACH(symbol, symbols)
    t->values[*symbol] = t->given[*symbol] ? least_value(t->given[*symbol]) : 1;
  if (may_run_p(t, trips, &symbols))
    return 0;
  for (int others = 0; others <= 1; others++)
    PM_EACH(suspect, symbols) {
      PM_EACH(symbol, symbols)
        if (doubtful_p(t->given[*symbol]))
          t->values[*symbol] = symbol == suspect ? large
                               : others          ? 1
                                                 : least_value(t->given[*symbol]);
      if (doubtful_p(t->given[*suspect]) && may_run_p(t, trips, &symbols))
        return *suspect;
    }
  return 0;
}

static bool complain(pm_arena *arena, const pm_size_input *input, const pm_place *loop,
                     pm_error *error) {
  double value = least_value(input);
  const char *place =
      input->place  ? input->place
      : input->line ? pm_format(arena, "the pragma on line %u: %s: ", input->line, input->symbol)
                    : pm_format(arena, "%s: ", pm_size_name(arena, input));
  return PM_FAIL(error,
                 "%sexpected a positive size, found %.15g, which leaves the loop at %s:%u no "
                 "iterations; if that is meant, write (%s)",
                 place, value, loop->file, loop->line,
                 input->text ? input->text : pm_format(arena, "%.15g", value));
}

static bool check_nest(pm_arena *arena, pm_studies *studies, const pm_nest *nest, pm_error *error) {
  pm_size_inputs inputs;
  pm_resolve_sizes(arena, &pm_inputs_for_nest(arena, studies->inputs, nest)->sizes, 0, &inputs,
                   error);
  bool any = false;
  PM_EACH(input, inputs)
    any |= doubtful_p(input);
  if (!any)
    return true;
  const pm_analysis *analysis = pm_estimate_of(pm_study_of(studies, nest));
  uint32_t count = analysis->algebra.atoms.count;
  trial t = {analysis, PM_NEW(arena, const pm_size_input *, count), PM_NEW(arena, double, count)};
  for (uint32_t i = 1; i < count; i++) {
    const pm_atom *atom = &analysis->algebra.atoms.at[i];
    if (atom->kind == PM_ATOM_SYMBOL && !atom->pointer)
      t.given[i] = pm_input_for_symbol(&inputs, nest, atom->name);
  }
  for (uint32_t loop = 0; loop < nest->loops.count; loop++) {
    const pm_poly *trips = analysis->loops[loop].trips;
    uint32_t culprit = trips && !trips->irregular ? find_culprit(arena, &t, trips) : 0;
    if (culprit)
      return complain(arena, t.given[culprit], &nest->loops.at[loop].place, error);
  }
  return true;
}

bool pm_check_lengths(pm_studies *studies, pm_error *error) {
  bool valid = true;
  PM_EACH(nest, studies->function->nests) {
    pm_arena scratch = pm_arena_scratch(studies->arena);
    if (valid && studies->inputs->sizes.count && !nest->skipped)
      valid = check_nest(&scratch, studies, nest, error);
    pm_arena_release(&scratch);
  }
  return valid;
}
