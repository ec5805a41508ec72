/* Each point of a curve is a run of the models with one input changed, so it equals the prediction
   that the user gets by giving that input.  The loops of a nest share those runs. */
#include "explain/explain.h"

#include "base/number.h"
#include "ir/copy.h"

#include <math.h>

enum { MAX_SWEEP_POINTS = 10000, CURVE_POINTS = 32, LEAST_SIZE = 16, MARGIN = 4 };
/* Each size that is swept takes runs of the whole nest.  So a nest has this many swept, or more
   while their number times that of its loops is within the budget. */
enum { LEAST_SWEPT_SIZES = 4, SWEEP_BUDGET_LOOPS = 400 };
static const double most_discord = 1.25;
static const double largest_size = 1e15;
static const double largest_curve_size = 1e10;

/* A curve that is being drawn, and the loop that it is for. */
typedef struct drawing {
  const pm_explained_loop *loop;
  pm_curve *curve;
} drawing;

typedef PM_ARRAY(drawing) drawings;

static pm_curve_point point_of(const pm_timing *timing, uint32_t caches, double at) {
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
  return point;
}

/* Times SUBJECT for INPUTS, and adds a point AT a value to ALL the curves. */
static void add_points(pm_arena *arena, const pm_explained *subject, const pm_inputs *inputs,
                       const drawings *all, double at) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_timed_nest timed = pm_time_cases(&scratch, subject->function, subject->timed.workload.analysis,
                                      subject->machine, inputs, false);
  PM_EACH(each, *all)
    *PM_PUSH(arena, each->curve->points) =
        point_of(&timed.loops[each->loop->index].timing, pm_cache_count(timed.machine), at);
  pm_arena_release(&scratch);
}

static pm_inputs copy_inputs(pm_arena *arena, const pm_inputs *inputs) {
  pm_inputs copy = *inputs;
  uint32_t count = inputs->sizes.count;
  copy.sizes = (pm_size_inputs){PM_DUPLICATE(arena, inputs->sizes.at, count), count, count, NULL};
  return copy;
}

/* Whether SIZE would override SWEPT, by being for one function. */
static bool rival_p(const pm_size_input *size, const pm_size_input *swept, const pm_nest *nest) {
  return !swept->function && (pm_equal(size->symbol, swept->symbol) ||
                              pm_input_names_symbol_p(size, nest, swept->symbol));
}

static void sweep(pm_arena *arena, const pm_explained *subject, uint32_t position,
                  const pm_numbers *values, const drawings *all) {
  pm_inputs inputs = copy_inputs(arena, subject->inputs);
  const pm_size_input *swept = &inputs.sizes.at[position];
  PM_EACH(each, *all)
    each->curve->name = swept->symbol;
  PM_EACH(value, *values) {
    PM_EACH(size, inputs.sizes)
      if (size == swept || rival_p(size, swept, subject->nest))
        *size = (pm_size_input){.symbol = size->symbol,
                                .function = size->function,
                                .line = size->line,
                                .value = *value};
    add_points(arena, subject, &inputs, all, *value);
  }
}

void pm_sweep_size(pm_arena *arena, pm_explained *subject, uint32_t position,
                   const pm_numbers *values) {
  drawings all = {0};
  PM_EACH(loop, subject->loops)
    *PM_PUSH(arena, all) = (drawing){loop, &loop->by_size};
  sweep(arena, subject, position, values, &all);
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

/* Returns the inputs of SUBJECT with the values that were assumed to make its data large, which
   would else follow the size that is swept.  Pitches are left to follow it. */
static pm_inputs fix_assumed_sizes(pm_arena *arena, const pm_explained *subject) {
  pm_inputs inputs = copy_inputs(arena, pm_inputs_for_nest(arena, subject->inputs, subject->nest));
  pm_arena scratch = pm_arena_scratch(arena);
  const pm_workload *w = &subject->timed.workload;
  pm_map scales = {0};
  pm_map fixed = {0};
  for (uint32_t symbol = 0; symbol < w->analysis->algebra.atoms.count; symbol++)
    if (w->sizes.symbols[symbol].roles & PM_ROLE_SCALES && pm_nameable_p(w->analysis, symbol))
      pm_map_set(&scratch, &scales, pm_hash_string(w->analysis->algebra.atoms.at[symbol].name), 1);
  PM_EACH(loop, subject->loops)
    PM_EACH(size, loop->prediction->sizes) {
      uint64_t key = pm_hash_string(size->name);
      bool scaled = pm_starts_with(size->name, PM_TRIPS) || pm_map_get(&scales, key);
      if (size->origin == PM_ASSUMED && scaled && pm_map_add(&scratch, &fixed, key))
        *PM_PUSH(arena, inputs.sizes) = (pm_size_input){.symbol = size->name, .value = size->value};
    }
  pm_arena_release(&scratch);
  return inputs;
}

/* The loops to which one size matters most, and the values that cover them all. */
typedef struct size_sweep {
  const pm_size *size;
  double last;
  drawings all;
} size_sweep;

typedef PM_ARRAY(size_sweep) size_sweeps;

static void join_sweep(pm_arena *arena, size_sweeps *sweeps, pm_explained_loop *loop) {
  const pm_size *size = telling_size(loop->prediction);
  if (!size || !(size->value >= 1))
    return;
  size_sweep *own = NULL;
  PM_EACH(each, *sweeps)
    own = each->size->value == size->value && pm_equal(each->size->name, size->name) ? each : own;
  if (!own)
    *(own = PM_PUSH(arena, *sweeps)) =
        (size_sweep){.size = size, .last = pm_max(size->value, LEAST_SIZE)};
  PM_EACH(threshold, loop->prediction->thresholds)
    if (pm_equal(threshold->symbol, size->name))
      PM_EACH(limit, threshold->holds_up_to)
        own->last = *limit > own->last && *limit < largest_curve_size ? *limit : own->last;
  *PM_PUSH(arena, own->all) = (drawing){loop, &loop->by_size};
}

/* Giving an assumed size its VALUE can change a little, as conflicts become known.  The point there
   is to be the prediction.  If it is far off, the sizes could not be held, and the curve is
   dropped. */
static void meet_prediction(const drawing *drawn, double value) {
  const pm_prediction *prediction = drawn->loop->prediction;
  bool met = true;
  PM_EACH(point, drawn->curve->points)
    if (point->at == value) {
      met &= pm_max(point->cycles, prediction->cycles) <=
             most_discord * pm_min(point->cycles, prediction->cycles);
      point->cycles = prediction->cycles;
      point->bound = prediction->bound;
    }
  if (!met)
    *drawn->curve = (pm_curve){0};
}

uint32_t pm_sweep_telling_sizes(pm_arena *arena, pm_explained *subject, bool thorough) {
  size_sweeps sweeps = {0};
  PM_EACH(loop, subject->loops)
    join_sweep(arena, &sweeps, loop);
  if (!sweeps.count)
    return 0;
  pm_inputs inputs = fix_assumed_sizes(arena, subject);
  pm_size_input *swept = PM_PUSH(arena, inputs.sizes);
  pm_explained fixed = *subject;
  fixed.inputs = &inputs;
  double allowed =
      pm_max(LEAST_SWEPT_SIZES, (double)SWEEP_BUDGET_LOOPS / subject->nest->loops.count);
  uint32_t left_out = 0;
  PM_EACH(each, sweeps) {
    if (!thorough && allowed-- < 1) {
      left_out += each->all.count;
      continue;
    }
    pm_numbers values = spaced(arena, pm_min(each->size->value, LEAST_SIZE),
                               pm_min(MARGIN * each->last, largest_size), CURVE_POINTS, true);
    *PM_PUSH(arena, values) = each->size->value;
    pm_sort_numbers(&values);
    swept->symbol = each->size->name;
    sweep(arena, &fixed, inputs.sizes.count - 1, &values, &each->all);
    for (uint32_t i = 0; !subject->timed.workload.sizes.listed && i < each->all.count; i++)
      meet_prediction(&each->all.at[i], each->size->value);
  }
  return left_out;
}

/* 1, 2, 3, 4, 6, 8, 12, 16, ... */
static bool round_count_p(uint32_t cores) {
  uint32_t odd = cores >> __builtin_ctz(cores);
  return odd == 1 || odd == 3;
}

/* Assumed sizes stay those of the prediction, so the curve goes through it. */
void pm_sweep_cores(pm_arena *arena, pm_explained *subject) {
  const pm_machine *machine = subject->machine;
  pm_inputs inputs = *subject->inputs;
  inputs.sized_for = (uint32_t)subject->timed.workload.cores;
  double most = pm_min(pm_max(1, floor(machine->cores / pm_max(1, inputs.ranks))), UINT16_MAX);
  drawings wanting = {0};
  for (inputs.cores = 1; inputs.cores <= most; inputs.cores++) {
    bool always = round_count_p(inputs.cores) || inputs.cores == most ||
                  inputs.cores == inputs.sized_for || inputs.cores == machine->cores_per_domain;
    wanting.count = 0;
    PM_EACH(loop, subject->loops) {
      loop->by_cores.name = "cores";
      if (always || inputs.cores == loop->prediction->saturation_cores)
        *PM_PUSH(arena, wanting) = (drawing){loop, &loop->by_cores};
    }
    if (wanting.count)
      add_points(arena, subject, &inputs, &wanting, inputs.cores);
  }
}
