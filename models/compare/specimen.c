/* Chooses what to rebuild, and gives it the sizes that the model has used.

   An inner loop finds its data where the loops around it have left it, so they are rebuilt too.
   One that only repeats the same work is not: the stopwatch does that.  Both figures are for an
   iteration of the busiest loop.  Sizes that were assumed shrink by a fifth at a time, until a run
   is predicted to take 0.3 s at most.

   For example, in a time loop around a sweep over `j` and `i`, the loops over `j` and `i` are
   rebuilt.  If a sweep takes 0.7 s with both extents assumed, they shrink twice, to 0.64 of what
   they were, and it takes 0.7 * 0.64^2 = 0.29 s.

   Limits: the prediction is for one core and warm data.  Loops that are left out stand still,
   halfway through their iterations. */
#include "compare/specimen.h"

#include "base/arrays.h"

#include <math.h>

enum { MAX_SHRINKINGS = 40 };
static const double longest_assumed_seconds = 0.3;
static const double shrinking = 0.8;

static bool repeats_p(const pm_analysis *analysis, uint32_t loop) {
  pm_levels moving = 0;
  for (uint32_t inner = loop; inner < analysis->loops[loop].end; inner++) {
    const pm_loop_info *info = &analysis->loops[inner];
    moving |= info->trips ? info->trips->varies : 0;
    PM_EACH(access, info->accesses)
      moving |= access->address->varies;
  }
  return analysis->loops[loop].end > loop + 1 && !(moving & pm_own_levels(&analysis->loops[loop]));
}

pm_specimen pm_rebuild(pm_arena *arena, const pm_row *row) {
  pm_specimen specimen = {.arena = arena, .row = row, .problem = row->nest->skipped};
  if (specimen.problem)
    return specimen;
  pm_study *study = pm_study_of(pm_studies_of_row(arena, row), row->nest);
  const pm_analysis *analysis = specimen.analysis = pm_estimate_of(study);
  /* Code is rebuilt from the nest as stored, not from one whose arrays a hint has joined. */
  if (study->nest != row->nest)
    study = pm_study_given(arena, row->nest, &(pm_inputs){0});
  for (uint32_t top = 0; top <= row->index; top++) {
    if (top < row->index && (analysis->loops[top].end <= row->index || repeats_p(analysis, top) ||
                             row->nest->loops.at[top].flags & PM_LOOP_SYNTHETIC))
      continue;
    pm_routine *routine = specimen.routine = pm_take_routine(arena, study, top, NULL);
    specimen.top = top;
    if (!routine->problem && pm_complete_routine(routine, pm_dependences_of(arena, &routine->nest)))
      specimen.bench = pm_write_bench(routine);
    specimen.problem = routine->problem;
    if (!specimen.problem)
      break;
  }
  return specimen;
}

/* Where the model has set a trip count directly, gives that to the symbol that it grows with. */
static void follow_trips(pm_arena *arena, const pm_workload *w, double *symbols) {
  const pm_algebra *algebra = &w->analysis->algebra;
  pm_point point = {.symbols = symbols};
  for (uint32_t loop = 0; loop < w->nest->loops.count; loop++) {
    const pm_poly *trips = w->analysis->loops[loop].trips;
    double wanted = w->sizes.binding.trips[loop];
    pm_indices atoms = {0};
    if (trips && !isnan(wanted))
      pm_poly_symbols(algebra, trips, arena, &atoms);
    PM_EACH(atom, atoms) {
      const double step = 1024;
      double now = pm_poly_evaluate(algebra, trips, &point);
      symbols[*atom] += step;
      double slope = (pm_poly_evaluate(algebra, trips, &point) - now) / step;
      symbols[*atom] += (slope > 0 ? round((wanted - now) / slope) : 0) - step;
    }
  }
}

static void take_integers(const pm_specimen *specimen, pm_measurement *out) {
  pm_arena *arena = specimen->arena;
  const pm_workload *w = &out->workload;
  const pm_analysis *analysis = w->analysis;
  pm_values *known = pm_values_of(arena, analysis);
  uint32_t bound = analysis->algebra.atoms.count;
  uint32_t count = specimen->bench.integers.count;
  const pm_poly **values = PM_NEW(arena, const pm_poly *, count);
  for (uint32_t i = 0; i < count; i++) {
    pm_ref origin = pm_origin_of(specimen->routine, specimen->bench.integers.at[i]);
    values[i] = pm_value_in(known, origin, analysis->loops[specimen->top].parent);
  }
  double *symbols = PM_NEW(arena, double, known->algebra->atoms.count);
  for (uint32_t atom = 0; atom < known->algebra->atoms.count; atom++)
    symbols[atom] = atom < bound ? w->sizes.binding.symbols[atom] : 1;
  follow_trips(arena, w, symbols);
  /* The loops that are left out are halfway through. */
  pm_point point = {.symbols = symbols};
  for (uint32_t loop = 0; loop < specimen->top; loop++)
    if (analysis->loops[loop].end > specimen->top && analysis->loops[loop].trips)
      point.counters[analysis->loops[loop].level] =
          floor(pm_poly_evaluate(&analysis->algebra, analysis->loops[loop].trips, &point) / 2);
  out->integers = PM_NEW(arena, double, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t atom = pm_poly_as_atom(values[i]);
    const char *name = pm_node_of(specimen->routine, specimen->bench.integers.at[i])->name;
    const pm_size_input *given = name ? pm_input_for_symbol(&w->inputs.sizes, w->nest, name) : NULL;
    double value =
        round(given && atom >= bound ? given->value
                                     : pm_poly_evaluate(known->algebra, values[i], &point));
    pm_origin origin = given                  ? PM_FROM_ARGUMENT
                       : atom && atom < bound ? w->sizes.symbols[atom].origin
                                              : PM_ASSUMED;
    out->integers[i] = fabs(value) < 0x1p62 ? value : 1;
    if (name)
      *PM_PUSH(arena, out->sizes) =
          (pm_size){name, out->integers[i], origin == PM_NO_ORIGIN ? PM_ASSUMED : origin};
  }
}

static pm_measurement predict(const pm_specimen *specimen, const pm_inputs *inputs) {
  const pm_row *row = specimen->row;
  pm_timed_nest timed = pm_time_cases(specimen->arena, &row->stored->record.facts,
                                      specimen->analysis, row->cpu, inputs, false);
  pm_measurement out = {.workload = timed.workload, .unit = row->index};
  const pm_timed_loop *loops = timed.loops;
  const pm_loop_info *infos = specimen->analysis->loops;
  for (uint32_t loop = row->index; loop < infos[row->index].end; loop++)
    out.unit = loops[loop].iterations > loops[out.unit].iterations ? loop : out.unit;
  uint32_t caches = pm_cache_count(row->cpu);
  int parent = infos[specimen->top].parent;
  double runs = parent < 0
                    ? 1
                    : loops[parent].iterations * pm_loop_weight(timed.workload.nest, specimen->top);
  out.model_iterations = loops[out.unit].iterations / runs;
  out.predicted = loops[specimen->top].timing.by_level[caches] * loops[specimen->top].iterations /
                  loops[out.unit].iterations;
  out.bound = pm_bottleneck_of(&loops[specimen->top].timing, caches);
  out.seconds = out.predicted * out.model_iterations / row->cpu->clock_hertz;
  return out;
}

/* Adds the sizes that W chose to make the data large.  False if there are none. */
static bool add_scaled(pm_arena *arena, const pm_workload *w, pm_size_inputs *sizes) {
  uint32_t before = sizes->count;
  const pm_algebra *algebra = &w->analysis->algebra;
  for (uint32_t loop = 0; loop < w->nest->loops.count; loop++) {
    pm_indices atoms = pm_symbols_of(arena, w->analysis, loop);
    PM_EACH(atom, atoms) {
      const char *name = algebra->atoms.at[*atom].name;
      if (w->sizes.symbols[*atom].roles & PM_ROLE_SCALES && name &&
          !pm_input_for_symbol(sizes, w->nest, name))
        *PM_PUSH(arena, *sizes) =
            (pm_size_input){.symbol = name, .value = w->sizes.binding.symbols[*atom]};
    }
  }
  return sizes->count > before;
}

/* Of what the program tells, only these hold for the rebuilt loop, which has data of its own. */
static pm_size_inputs derived_sizes(pm_arena *arena, const pm_prediction *loop) {
  pm_size_inputs sizes = {0};
  PM_EACH(size, loop->sizes)
    if (size->origin == PM_DERIVED)
      *PM_PUSH(arena, sizes) = (pm_size_input){.symbol = size->name, .value = size->value};
  return sizes;
}

pm_measurement pm_predict_specimen(const pm_specimen *specimen, const pm_inputs *given) {
  pm_arena *arena = specimen->arena;
  pm_inputs *inputs = PM_NEW(arena, pm_inputs, 1);
  *inputs = *given;
  inputs->cores = inputs->ranks = 1;
  inputs->top = specimen->top;
  inputs->start = PM_START_WARM;
  inputs->derived = NULL;
  inputs->sizes = derived_sizes(arena, specimen->row->loop);
  pm_size_inputs derived = inputs->sizes;
  PM_APPEND(arena, inputs->sizes, given->sizes);
  uint32_t known = inputs->sizes.count;
  pm_measurement out = predict(specimen, inputs);
  bool shrinks =
      out.seconds > longest_assumed_seconds && add_scaled(arena, &out.workload, &inputs->sizes);
  for (int i = 0; shrinks && i < MAX_SHRINKINGS && out.seconds > longest_assumed_seconds; i++) {
    for (uint32_t size = known; size < inputs->sizes.count; size++)
      inputs->sizes.at[size].value = ceil(inputs->sizes.at[size].value * shrinking);
    out = predict(specimen, inputs);
  }
  take_integers(specimen, &out);
  PM_EACH(size, out.sizes)
    if (size->origin == PM_FROM_ARGUMENT &&
        !pm_input_for_symbol(&given->sizes, out.workload.nest, size->name))
      size->origin =
          pm_input_for_symbol(&derived, out.workload.nest, size->name) ? PM_DERIVED : PM_ASSUMED;
  return out;
}
