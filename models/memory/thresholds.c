/* Each kind of reuse in a loop needs a working set to stay in a cache, and that working set is a
   polynomial in any one size.  The polynomial is recovered exactly from the textbook layout at a
   few evenly spaced values, by Newton's forward differences, and then solved for each capacity: the
   five-point stencil gives 32*n - 16 <= 32768, or n <= 1024.  A working set that is no polynomial
   of degree three or less there has no threshold. */
#include "memory/thresholds.h"

#include "base/number.h"
#include "memory/traffic.h"

#include <math.h>

enum {
  MAX_SYMBOLS = 4,
  MAX_CONDITIONS = 12,
  SAMPLES = 5,
  /* Samples lie in this range: above the widths of halos, and low enough to be exact. */
  LOWEST_SAMPLE = 32,
  HIGHEST_SAMPLE = 4096,
};

/* The reuse by the reference NODE of the one before it or, without a node, across DIMENSION. */
typedef struct condition {
  pm_ref node;
  uint32_t dimension;
  double window;
  double bytes[SAMPLES];
} condition;

typedef struct search {
  condition conditions[MAX_CONDITIONS];
  uint32_t count;
  double first, spacing; /* of the samples */
  int samples;
} search;

static void add_condition(search *s, pm_ref node, uint32_t dimension, double window) {
  for (uint32_t i = 0; i < s->count; i++)
    if (s->conditions[i].window == window)
      return;
  if (s->count < MAX_CONDITIONS)
    s->conditions[s->count++] = (condition){.node = node, .dimension = dimension, .window = window};
}

static double growth(const pm_layout *layout, const pm_family *family, uint32_t d) {
  return (family->bytes[d] - family->bytes[d + 1]) / (layout->time[d] - layout->time[d + 1]);
}

static void choose_conditions(search *s, const pm_layout *layout) {
  add_condition(s, 0, 0, layout->time[0]);
  PM_EACH(family, layout->own) {
    for (uint32_t d = 1; d < layout->dimensions; d++)
      if (growth(layout, family, d - 1) < 0.75 * growth(layout, family, d) ||
          family->members->provided == layout->time[d])
        add_condition(s, 0, d, layout->time[d]);
    for (const pm_member *m = family->members; m < family->members + family->count; m++)
      if (isfinite(m->gap) && m->gap > LOWEST_SAMPLE / 2.0)
        add_condition(s, m->shape->access->node, 0, m->gap);
  }
}

static double window_of(const condition *c, const pm_layout *layout) {
  if (!c->node)
    return c->dimension <= layout->dimensions ? layout->time[c->dimension] : NAN;
  PM_EACH(family, layout->own)
    for (const pm_member *m = family->members; m < family->members + family->count; m++)
      if (m->shape->access->node == c->node)
        return m->gap;
  return NAN;
}

/* Turns the COUNT SAMPLES into their forward differences, and returns whether the last is 0. */
static bool differences(const double *samples, int count, double *result) {
  for (int i = 0; i < count; i++)
    result[i] = samples[i];
  for (int order = 1; order < count; order++)
    for (int i = count - 1; i >= order; i--)
      result[i] -= result[i - 1];
  for (int i = 1; i < count; i++)
    result[i] = fabs(result[i]) <= 1e-11 * samples[0] ? 0 : result[i];
  return result[count - 1] == 0;
}

static bool enough_samples_p(const search *s) {
  double unused[SAMPLES];
  bool enough = s->samples >= 3;
  for (uint32_t i = 0; enough && i < s->count; i++)
    enough = differences(s->conditions[i].bytes, s->samples, unused);
  return enough;
}

static void take_sample(search *s, pm_arena *scratch, const pm_workload *base, uint32_t loop,
                        uint32_t symbol, pm_shape_memo *memo) {
  pm_sizes sizes = pm_copy_sizes(scratch, &base->sizes);
  sizes.binding.symbols[symbol] = s->first + s->samples * s->spacing;
  pm_fit_pitches(scratch, &sizes, loop);
  pm_workload trial = pm_resized(scratch, base, sizes, loop, memo);
  pm_layout layout = pm_lay_out(scratch, &trial.shapes, loop,
                                (pm_layout_options){.textbook = true, .cores = base->cores});
  if (!s->samples)
    choose_conditions(s, &layout);
  for (condition *c = s->conditions; c < s->conditions + s->count; c++) {
    double window = window_of(c, &layout);
    c->bytes[s->samples] = isfinite(window) ? pm_working_set(&layout, window) : NAN;
  }
  s->samples++;
}

/* Finds the COEFFICIENTS, lowest power first, of C's working set; returns its degree, or 0. */
static int fit(const search *s, const condition *c, double coefficients[SAMPLES]) {
  double forward[SAMPLES];
  int degree = s->samples - 1;
  if (!differences(c->bytes, s->samples, forward))
    return 0;
  while (degree > 0 && forward[degree] == 0)
    degree--;
  for (int i = 0; i < SAMPLES; i++)
    coefficients[i] = 0;
  for (int k = degree; k >= 0; k--) {
    double node = s->first + k * s->spacing;
    double divisor = (k + 1) * s->spacing;
    for (int i = degree; i >= 0; i--)
      coefficients[i] = ((i ? coefficients[i - 1] : 0) - node * coefficients[i]) / divisor;
    coefficients[0] += forward[k];
  }
  for (int i = 0; i <= degree; i++)
    coefficients[i] = round(coefficients[i] * 1024) / 1024;
  return coefficients[degree] > 0 ? degree : 0;
}

static double largest_fitting(const double *coefficients, int degree, double capacity) {
  double low = 0;
  for (double high = 0x1p40; low < high;) {
    double middle = ceil((low + high) / 2);
    double bytes = 0;
    for (int i = degree; i >= 0; i--)
      bytes = bytes * middle + coefficients[i];
    if (bytes <= capacity)
      low = middle;
    else
      high = middle - 1;
  }
  return low > 2 ? low : NAN;
}

static const char *formula(pm_arena *arena, const double *coefficients, int degree,
                           const char *symbol) {
  pm_text text = {.arena = arena};
  for (int i = degree; i >= 0; i--) {
    if (coefficients[i] == 0)
      continue;
    pm_text_separate(&text, coefficients[i] < 0 ? " - " : " + ");
    pm_text_add(&text, pm_show_number(arena, fabs(coefficients[i])));
    if (i)
      pm_text_format(&text, "*%s", symbol);
    if (i > 1)
      pm_text_format(&text, "^%d", i);
  }
  return text.bytes;
}

static void add_threshold(pm_arena *arena, const search *s, const condition *c, const char *symbol,
                          const pm_machine *machine, double sharers, pm_prediction *prediction) {
  double coefficients[SAMPLES];
  int degree = fit(s, c, coefficients);
  if (!degree)
    return;
  pm_threshold threshold = {.symbol = symbol,
                            .footprint = formula(arena, coefficients, degree, symbol),
                            .whole = !c->node && !c->dimension};
  PM_EACH(known, prediction->thresholds)
    if (pm_equal(known->footprint, threshold.footprint))
      return;
  bool ever = false;
  for (uint32_t level = 0; level < pm_cache_count(machine); level++) {
    double size = largest_fitting(coefficients, degree, pm_capacity(machine, level, sharers));
    *PM_PUSH(arena, threshold.holds_up_to) = size;
    ever |= !isnan(size);
  }
  if (ever)
    *PM_PUSH(arena, prediction->thresholds) = threshold;
}

void pm_find_thresholds(pm_arena *arena, const pm_machine *machine, const pm_workload *workload,
                        uint32_t loop, pm_shape_memo *memo, pm_prediction *prediction) {
  const pm_sizes *sizes = &workload->sizes;
  pm_arena scratch = pm_arena_scratch(arena);
  pm_indices symbols = pm_symbols_of(&scratch, workload->analysis, loop);
  uint32_t tried = 0;
  for (uint32_t i = 0; i < symbols.count && tried < MAX_SYMBOLS; i++) {
    uint32_t symbol = symbols.at[i];
    const pm_atom *atom = &workload->analysis->algebra.atoms.at[symbol];
    if (!atom->name || atom->pointer || !(sizes->symbols[symbol].roles & PM_ROLE_GROWS))
      continue;
    tried++;
    /* Samples start a little below the size and go down: a declared row may end at it. */
    double start = pm_min(sizes->binding.symbols[symbol] - LOWEST_SAMPLE, HIGHEST_SAMPLE);
    search s = {.first = floor(start / 8) * 8, .spacing = -8};
    if (start < 3 * LOWEST_SAMPLE)
      s = (search){.first = LOWEST_SAMPLE, .spacing = 4};
    while (s.samples < SAMPLES && !enough_samples_p(&s))
      take_sample(&s, &scratch, workload, loop, symbol, memo);
    for (uint32_t c = s.count; c-- > 0;)
      add_threshold(arena, &s, &s.conditions[c], atom->name, machine, pm_sharers(workload),
                    prediction);
  }
  pm_arena_release(&scratch);
}
