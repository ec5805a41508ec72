/* Each point of a curve is a run of the models with one input changed, so it equals the prediction
   that the user gets by giving that input. */
#include "explain/subject.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { MAX_SWEEP_POINTS = 10000, CURVE_POINTS = 32, LEAST_SIZE = 16, MARGIN = 4 };
static const double largest_size = 1e15;
static const double largest_curve_size = 1e10;

static pm_curve_point point_at(const pm_arena *arena, const pm_subject *subject,
                               const pm_inputs *inputs, double at) {
  pm_arena scratch = pm_arena_scratch(arena);
  uint32_t caches = pm_cache_count(subject->machine);
  const pm_timing *timing =
      &pm_model_subject(&scratch, subject, inputs).loops[subject->loop].timing;
  pm_curve_point point = {.at = at,
                          .cycles = pm_stored_value(timing->by_level[caches]),
                          .flops = pm_stored_value(timing->flops),
                          .t_ol = pm_stored_value(timing->t_ol),
                          .t_nol = pm_stored_value(timing->t_nol),
                          .bound = pm_bottleneck_of(timing, caches)};
  for (uint32_t level = 0; level < caches; level++)
    point.links[level] = (pm_link){pm_stored_value(timing->traffic.load[level]),
                                   pm_stored_value(timing->traffic.store[level]),
                                   pm_stored_value(timing->link_cycles[level])};
  pm_arena_release(&scratch);
  return point;
}

static pm_inputs copy_inputs(pm_arena *arena, const pm_inputs *inputs) {
  pm_inputs copy = *inputs;
  copy.sizes = (pm_size_inputs){0};
  PM_EACH(size, inputs->sizes)
    *PM_PUSH(arena, copy.sizes) = *size;
  return copy;
}

/* Whether SIZE would override SWEPT, by being for one function. */
static bool rival_p(const pm_size_input *size, const pm_size_input *swept, const pm_nest *nest) {
  return !swept->function && (pm_equal(size->symbol, swept->symbol) ||
                              pm_input_names_symbol_p(size, nest, swept->symbol));
}

pm_curve pm_sweep_size(pm_arena *arena, const pm_subject *subject, uint32_t position,
                       const pm_numbers *values) {
  pm_inputs inputs = copy_inputs(arena, subject->inputs);
  const pm_size_input *swept = &inputs.sizes.at[position];
  pm_curve curve = {.name = swept->symbol};
  PM_EACH(value, *values) {
    PM_EACH(size, inputs.sizes)
      if (size == swept || rival_p(size, swept, subject->nest))
        *size = (pm_size_input){.symbol = size->symbol,
                                .function = size->function,
                                .line = size->line,
                                .value = *value};
    *PM_PUSH(arena, curve.points) = point_at(arena, subject, &inputs, *value);
  }
  return curve;
}

static pm_numbers spaced(pm_arena *arena, double first, double last, uint32_t count, bool ratios) {
  pm_numbers values = {0};
  for (uint32_t i = 0; i < count; i++) {
    double along = count > 1 ? (double)i / (count - 1) : 0;
    double value =
        round(ratios ? first * pow(last / first, along) : first + (last - first) * along);
    value = i && i + 1 == count ? round(last) : value;
    if (!values.count || values.at[values.count - 1] != value)
      *PM_PUSH(arena, values) = value;
  }
  return values;
}

bool pm_read_sweep(pm_arena *arena, const char *text, pm_numbers *values, pm_error *error) {
  double first = 0, last = 0, count = 0;
  const char *rest = pm_scan_number(text, &first);
  rest = rest && *rest == ':' ? pm_scan_number(rest + 1, &last) : NULL;
  rest = rest && *rest == ':' ? pm_scan_number(rest + 1, &count) : NULL;
  bool ratios = pm_equal(rest, "log");
  if (!rest || (*rest && !ratios && !pm_equal(rest, "lin")))
    return PM_FAIL(error, "expected FIRST:LAST:COUNT, such as 100:100000:40log, found '%s'", text);
  if (count < 1 || count > MAX_SWEEP_POINTS || count != floor(count))
    return PM_FAIL(error, "expected from 1 to %d points, found '%s'", MAX_SWEEP_POINTS, text);
  if (pm_min(first, last) < ratios || pm_max(first, last) > largest_size)
    return PM_FAIL(error, "expected sizes from %d to %g, found '%s'", ratios, largest_size, text);
  *values = spaced(arena, first, last, (uint32_t)count, ratios);
  return true;
}

/* Prefers the size with the most layer conditions, and then the largest. */
static const pm_size *telling_size(const pm_prediction *prediction) {
  const pm_size *best = NULL;
  int most = -1;
  PM_EACH(size, prediction->sizes) {
    int score = 0;
    PM_EACH(threshold, prediction->thresholds)
      score += !pm_equal(threshold->symbol, size->name) ? 0 : threshold->whole ? 1 : 2;
    if (best && (score < most || (score == most && size->value <= best->value)))
      continue;
    best = size;
    most = score;
  }
  return best;
}

/* Gives INPUTS the values that were assumed to make the data large, which would else follow the
   size that is swept.  Pitches are left to follow it. */
static void fix_assumed_sizes(pm_arena *arena, const pm_subject *subject,
                              const pm_prediction *prediction, pm_inputs *inputs) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_model model = pm_model_subject(&scratch, subject, subject->inputs);
  const pm_algebra *algebra = &model.analysis->algebra;
  PM_EACH(size, prediction->sizes) {
    pm_indices symbols = pm_symbols_of(&scratch, model.analysis, subject->loop);
    bool scales = pm_starts_with(size->name, PM_TRIPS);
    PM_EACH(symbol, symbols)
      scales |= pm_equal(algebra->atoms.at[*symbol].name, size->name) &&
                model.sizes.symbols[*symbol].roles & PM_ROLE_SCALES;
    if (scales && size->origin == PM_ASSUMED)
      *PM_PUSH(arena, inputs->sizes) = (pm_size_input){.symbol = size->name, .value = size->value};
  }
  pm_arena_release(&scratch);
}

pm_curve pm_size_curve(pm_arena *arena, const pm_subject *subject,
                       const pm_prediction *prediction) {
  const pm_size *size = telling_size(prediction);
  if (!size || !(size->value >= 1))
    return (pm_curve){0};
  double first = pm_min(size->value, LEAST_SIZE);
  double last = pm_max(size->value, LEAST_SIZE);
  PM_EACH(threshold, prediction->thresholds)
    if (pm_equal(threshold->symbol, size->name))
      PM_EACH(limit, threshold->holds_up_to)
        last = *limit > last && *limit < largest_curve_size ? *limit : last;
  pm_numbers values = spaced(arena, first, pm_min(MARGIN * last, largest_size), CURVE_POINTS, true);
  *PM_PUSH(arena, values) = size->value;
  pm_sort_numbers(&values);
  pm_inputs inputs = copy_inputs(arena, subject->inputs);
  fix_assumed_sizes(arena, subject, prediction, &inputs);
  PM_PUSH(arena, inputs.sizes)->symbol = size->name;
  pm_subject fixed = *subject;
  fixed.inputs = &inputs;
  return pm_sweep_size(arena, &fixed, inputs.sizes.count - 1, &values);
}

/* 1, 2, 3, 4, 6, 8, 12, 16, ... */
static bool round_count_p(uint32_t cores) {
  uint32_t odd = cores >> __builtin_ctz(cores);
  return odd == 1 || odd == 3;
}

pm_curve pm_core_curve(pm_arena *arena, const pm_subject *subject,
                       const pm_prediction *prediction) {
  const pm_machine *machine = subject->machine;
  pm_curve curve = {.name = "cores"};
  pm_inputs inputs = copy_inputs(arena, subject->inputs);
  fix_assumed_sizes(arena, subject, prediction, &inputs);
  double most = pm_min(pm_max(1, floor(machine->cores / pm_max(1, inputs.ranks))), UINT16_MAX);
  for (inputs.cores = 1; inputs.cores <= most; inputs.cores++)
    if (round_count_p(inputs.cores) || inputs.cores == most || inputs.cores == prediction->cores ||
        inputs.cores == machine->cores_per_domain || inputs.cores == prediction->saturation_cores)
      *PM_PUSH(arena, curve.points) = point_at(arena, subject, &inputs, inputs.cores);
  return curve;
}
