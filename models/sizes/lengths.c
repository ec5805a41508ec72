/* A flag may be 0, and a lower bound or a step negative, so a file alone cannot tell whether such a
   figure is a mistake.  It is taken for one if a loop has no iterations with it, and has some with
   a positive figure in its place.  Sizes that are not given as numbers count as 1. */
#include "sizes/lengths.h"

#include "base/number.h"
#include "cpu/sizes.h"

#include <math.h>

static double least_value(const pm_size_input *input) {
  double least = input->values.count ? INFINITY : input->value;
  PM_EACH(value, input->values)
    least = pm_min(least, *value);
  return least;
}

static bool runs_p(const pm_analysis *analysis, const pm_poly *trips, const double *values) {
  double count = pm_poly_evaluate(&analysis->algebra, trips, &(pm_point){.symbols = values});
  return count > 0 && isfinite(count);
}

static bool empties_p(const pm_analysis *analysis, const pm_poly *trips, double *values,
                      uint32_t symbol) {
  if (!trips || trips->varies || runs_p(analysis, trips, values))
    return false;
  double given = values[symbol];
  values[symbol] = 0x1p20;
  bool runs = runs_p(analysis, trips, values);
  values[symbol] = given;
  return runs;
}

static bool check_nest(pm_arena *arena, const pm_nest *nest, const pm_size_inputs *inputs,
                       pm_error *error) {
  const pm_analysis *analysis = pm_analyse(arena, nest);
  uint32_t count = analysis->algebra.atoms.count;
  double *values = PM_NEW(arena, double, count);
  const pm_size_input **given = PM_NEW(arena, const pm_size_input *, count);
  for (uint32_t i = 1; i < count; i++) {
    const pm_atom *atom = &analysis->algebra.atoms.at[i];
    if (atom->kind == PM_ATOM_SYMBOL && atom->name)
      given[i] = pm_input_for_symbol(inputs, nest, atom->name);
    values[i] = given[i] && !given[i]->text ? least_value(given[i]) : !atom->pointer;
  }
  for (uint32_t i = 1; i < count; i++)
    for (uint32_t loop = 0; given[i] && given[i]->doubtful && loop < nest->loops.count; loop++)
      if (empties_p(analysis, analysis->loops[loop].trips, values, i))
        return PM_FAIL(error,
                       "%sexpected a positive size, found %.15g, which leaves the loop at %s:%u no "
                       "iterations; if that is meant, write (%.15g)",
                       given[i]->place, values[i], nest->loops.at[loop].place.file,
                       nest->loops.at[loop].place.line, values[i]);
  return true;
}

bool pm_check_lengths(pm_arena *arena, const pm_function *function, const pm_size_inputs *inputs,
                      pm_error *error) {
  bool doubtful = false;
  bool valid = true;
  PM_EACH(input, *inputs)
    doubtful |= input->doubtful;
  PM_EACH(nest, function->nests) {
    pm_arena scratch = pm_arena_scratch(arena);
    valid = valid && (!doubtful || nest->skipped || check_nest(&scratch, nest, inputs, error));
    pm_arena_release(&scratch);
  }
  return valid;
}
