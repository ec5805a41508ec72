/* Turns the state of the models into predictions. */
#include "cpu/predict.h"

#include "base/number.h"
#include "workload/data/memo.h"
#include "cpu/nest.h"
#include "memory/thresholds.h"

#include <math.h>

enum { MAX_LISTED_SIZES = 24 };

static const double negligible_bytes = 1e-3;
/* A penalty of less than this share of the time is counted, but not listed. */
static const double negligible_share = 1e-3;

typedef struct writer {
  pm_arena *arena; /* of the results */
  pm_model *model;
  uint32_t loop;
  pm_prediction *out;
} writer;

static void add_size(writer *w, const char *name, double value, pm_origin origin) {
  PM_EACH(size, w->out->sizes)
    if (pm_equal(size->name, name))
      return;
  if (w->out->sizes.count < MAX_LISTED_SIZES)
    *PM_PUSH(w->arena, w->out->sizes) = (pm_size){pm_copy_string(w->arena, name), value, origin};
}

static const char *trips_name(const pm_model *model, uint32_t loop) {
  const pm_place *place = &model->nest->loops.at[loop].place;
  return pm_format(model->arena, "trips@%s:%u", pm_base_name(place->file), place->line);
}

/* Returns the least certain origin in the trip count of LOOP, or PM_NO_ORIGIN for a constant.
 *NAMED says whether named symbols account for it. */
static pm_origin trips_origin(const pm_model *model, uint32_t loop, bool *named) {
  const pm_poly *trips = model->analysis->loops[loop].trips;
  pm_origin origin = model->sizes.trips[loop].origin;
  pm_indices symbols = {0};
  *named = isnan(model->sizes.binding.trips[loop]);
  if (!*named || !trips)
    return origin;
  pm_poly_symbols(&model->analysis->algebra, trips, model->arena, &symbols);
  bool direct = origin != PM_NO_ORIGIN;
  PM_EACH(symbol, symbols) {
    pm_origin own = model->sizes.symbols[*symbol].origin;
    *named &= pm_nameable_p(model, *symbol);
    if (!direct && (origin == PM_NO_ORIGIN || own > origin))
      origin = own;
  }
  /* A triangular loop is as certain as the loops that it depends on. */
  for (int outer = model->analysis->loops[loop].parent; outer >= 0 && !direct;
       outer = model->analysis->loops[outer].parent) {
    bool unused;
    if (trips->varies & pm_own_levels(&model->analysis->loops[outer]) &&
        pm_assumed_p(trips_origin(model, (uint32_t)outer, &unused)))
      return PM_ASSUMED;
  }
  return origin;
}

/* Lists the sizes of LOOP, and returns whether its trip count is assumed. */
static bool list_sizes_of(writer *w, uint32_t loop) {
  pm_model *model = w->model;
  pm_indices symbols = pm_symbols_of(model->arena, model->analysis, loop);
  PM_EACH(symbol, symbols)
    if (pm_nameable_p(model, *symbol) && model->sizes.symbols[*symbol].origin != PM_NO_ORIGIN)
      add_size(w, model->analysis->algebra.atoms.at[*symbol].name,
               model->sizes.binding.symbols[*symbol], model->sizes.symbols[*symbol].origin);
  bool named;
  pm_origin origin = trips_origin(model, loop, &named);
  if (!named && origin != PM_NO_ORIGIN)
    add_size(w, trips_name(model, loop), pm_shape_of(&model->shapes, loop)->own_trips, origin);
  return pm_assumed_p(origin);
}

static bool chunks_p(const pm_loop *loop) {
  return loop->flags & PM_LOOP_SYNTHETIC && loop->flags & PM_LOOP_PARALLEL;
}

static void add_sizes(writer *w) {
  pm_model *model = w->model;
  uint32_t path[PM_MAX_DEPTH];
  uint32_t depth = pm_path_to(model->analysis, w->loop, path);
  bool assumed = false;
  bool own_assumed = false;
  for (uint32_t i = 0; i < depth; i++)
    assumed |= own_assumed = list_sizes_of(w, path[i]);
  for (uint32_t inner = w->loop + 1; inner < model->analysis->loops[w->loop].end; inner++)
    assumed |= list_sizes_of(w, inner);
  for (uint32_t other = 0;
       w->out->assumptions & PM_ASSUMES_LARGE_NEIGHBOUR && other < model->nest->loops.count;
       other++)
    if (pm_assumed_large_p(model, other))
      list_sizes_of(w, other);
  /* The loops that hand out the chunks of a parallel loop are part of it. */
  double trips = pm_shape_of(&model->shapes, w->loop)->own_trips;
  for (uint32_t i = depth - 1; i-- > 0 && chunks_p(&model->nest->loops.at[path[i]]);) {
    bool named;
    trips = round(trips * pm_shape_of(&model->shapes, path[i])->own_trips);
    own_assumed |= pm_assumed_p(trips_origin(model, path[i], &named));
  }
  w->out->trip_count = own_assumed ? NAN : trips;
  w->out->nest_seconds =
      assumed ? NAN
              : model->loops[w->loop].iterations * w->out->cycles / model->machine->clock_hertz;
}

static void add_accesses(writer *w) {
  pm_model *model = w->model;
  uint32_t level = model->analysis->loops[w->loop].level;
  PM_EACH(shape, pm_shape_of(&model->shapes, w->loop)->accesses) {
    const pm_access *access = shape->access;
    const pm_poly *stride = pm_access_stride(model->analysis, access, level);
    bool regular = !((access->address->irregular | access->indirect) >> level & 1);
    pm_stream stream = {.array = access->array,
                        .element_bytes = access->bytes,
                        .write = access->write,
                        .stride_bytes = regular && !(access->address->approximate && !stride)
                                            ? shape->strides[level]
                                            : NAN};
    double constant;
    if (stride && !pm_poly_constant_p(stride, &constant)) {
      pm_text formula = {.arena = w->arena};
      pm_poly_print(&model->analysis->algebra, stride, &formula);
      stream.stride = formula.bytes;
      stream.stride_bytes = stride->irregular ? NAN : stream.stride_bytes;
    }
    *PM_PUSH(w->arena, w->out->accesses) = stream;
  }
}

static void add_timing(writer *w, const pm_timing *timing) {
  pm_prediction *out = w->out;
  uint32_t caches = pm_cache_count(w->model->machine);
  out->cycles = timing->by_level[caches];
  out->bound = pm_bottleneck_of(timing, caches);
  out->flops = timing->flops;
  out->executed_flops = timing->executed_flops;
  out->t_ol = timing->t_ol;
  out->t_nol = timing->t_nol;
  out->saturation_cores = pm_saturation_cores(timing, caches);
  for (uint32_t level = 0; level < caches; level++)
    *PM_PUSH(w->arena, out->links) = (pm_link){
        timing->traffic.load[level], timing->traffic.store[level], timing->link_cycles[level]};
  out->refinements = (timing->traffic.halos > 0 ? PM_REFINED_HALOS : 0) |
                     (timing->traffic.edges > 0 ? PM_REFINED_EDGE : 0);
  for (uint32_t level = 0; level < caches; level++)
    out->refinements |=
        timing->traffic.conflicts[level] > negligible_bytes ? PM_REFINED_CONFLICTS : 0;
  for (uint32_t level = 0; level <= caches; level++)
    *PM_PUSH(w->arena, out->by_level) = timing->by_level[level];
  for (uint32_t roof = 0; roof < caches + 2; roof++)
    *PM_PUSH(w->arena, out->roofs) = timing->roofs[roof];
  for (int kind = 0; kind < PM_PENALTIES; kind++)
    *PM_PUSH(w->arena, out->penalties) =
        fabs(timing->penalties[kind]) < negligible_share * timing->single_core
            ? 0
            : timing->penalties[kind];
  while (out->penalties.count && out->penalties.at[out->penalties.count - 1] == 0)
    out->penalties.count--;
}

static const char *vanished_reason(const pm_loop *loop) {
  return loop->transforms & PM_FULLY_UNROLLED
             ? "it was fully unrolled, and no loop is left"
             : "the optimiser removed it, or merged it with other code";
}

static void describe(writer *w) {
  pm_model *model = w->model;
  const pm_loop *loop = &model->nest->loops.at[w->loop];
  const pm_loop_model *state = &model->loops[w->loop];
  pm_prediction *out = w->out;
  out->transforms = state->code.transforms;
  out->library = state->code.library;
  out->cores = model->cores > 1 ? (uint32_t)model->cores : 0;
  out->ranks = model->inputs->ranks > 1 ? model->inputs->ranks : 0;
  out->flops = state->timing.flops;
  add_accesses(w);
  bool runs = state->code.main || state->has_inner ||
              (state->host >= 0 && loop->transforms & PM_FULLY_UNROLLED);
  if (!runs) {
    out->reason = vanished_reason(loop);
    add_sizes(w);
    return;
  }
  const pm_loop_model *host = state->host < 0 ? state : &model->loops[state->host];
  bool calls = !state->has_inner && model->analysis->loops[w->loop].calls;
  const char *reason = state->reason ? state->reason : calls ? host->reason : NULL;
  out->status = reason ? PM_PARTIAL : PM_MODELLED;
  out->reason = pm_copy_string(w->arena, reason);
  out->assumptions = state->assumptions;
  if (host->code.main && !host->code.main->library && host->iterations > 0)
    out->iterations_per_pass =
        host->code.iterations_per_pass * state->iterations / host->iterations;
  add_timing(w, &state->timing);
  uint32_t caches = pm_cache_count(model->machine);
  if (state->saturated.by_level[caches] > out->cycles * (1 + negligible_share)) {
    out->saturated_cycles = state->saturated.by_level[caches];
    out->saturated_bound = pm_bottleneck_of(&state->saturated, caches);
  }
  add_sizes(w);
  pm_add_certainty(model, w->loop, out);
  if (!state->has_inner && model->analysis->loops[w->loop].accesses.count)
    pm_find_thresholds(w->arena, &model->sizes, w->loop, model->machine, model->cores,
                       model->sharers, out);
  pm_decide_warning(w->arena, model, w->loop, out);
}

/* The analysis makes up some names, such as that of a pitch, and is released before the results. */
static void keep_names(pm_arena *arena, pm_prediction *out) {
  PM_EACH(stream, out->accesses)
    stream->array = pm_copy_string(arena, stream->array);
  PM_EACH(threshold, out->thresholds)
    threshold->symbol = pm_copy_string(arena, threshold->symbol);
}

static pm_prediction blank(const pm_nest *nest, uint32_t index) {
  const pm_loop *loop = &nest->loops.at[index];
  pm_prediction out = {.place = loop->place,
                       .directive = loop->directive,
                       .outer = loop->flags & PM_LOOP_DETACHED,
                       .status = PM_SKIPPED,
                       .reason = nest->skipped};
  out.cycles = out.range[0] = out.range[1] = out.trip_count = out.iterations_per_pass = NAN;
  out.nest_seconds = out.flops = out.executed_flops = out.t_ol = out.t_nol = NAN;
  out.saturation_cores = NAN;
  for (int outer = pm_loop_parent(nest, index); outer >= 0;
       outer = pm_loop_parent(nest, (uint32_t)outer))
    out.depth += !(nest->loops.at[outer].flags & PM_LOOP_SYNTHETIC);
  for (uint32_t inner = index + 1;
       inner < nest->loops.count && !out.outer && nest->loops.at[inner].depth > loop->depth;
       inner++)
    out.outer = !(nest->loops.at[inner].flags & PM_LOOP_SYNTHETIC);
  return out;
}

/* Runs MODEL for the sizes of the case WHICH. */
static pm_model run_case(pm_model model, uint32_t which) {
  pm_inputs *inputs = PM_NEW(model.arena, pm_inputs, 1);
  pm_error unused; /* the user has been told when giving them */
  *inputs = *model.inputs;
  pm_resolve_sizes(model.arena, &model.inputs->sizes, which, &inputs->sizes, &unused);
  model.inputs = inputs;
  pm_model *kept = PM_NEW(model.arena, pm_model, 1); /* it holds pointers into itself */
  *kept = model;
  pm_model_run(kept);
  return *kept;
}

pm_model pm_model_run_cases(pm_model model) {
  model.inputs = pm_inputs_for_nest(model.arena, model.inputs, model.nest);
  const pm_size_inputs *sizes = &model.inputs->sizes;
  pm_model chosen = run_case(model, 0);
  if (!chosen.sizes.listed)
    return chosen;
  uint32_t loops = model.nest->loops.count;
  pm_loop_model *sums = PM_NEW(model.arena, pm_loop_model, loops);
  double calls = 0;
  double longest = -1;
  for (uint32_t which = 0; which < pm_case_count(sizes); which++) {
    pm_model one = which ? run_case(model, which) : chosen;
    double weight = pm_case_weight(sizes, which);
    calls += weight;
    for (uint32_t loop = 0; loop < loops; loop++) {
      double iterations = weight * one.loops[loop].iterations;
      sums[loop].iterations += iterations;
      pm_timing_add(&sums[loop].timing, iterations, &one.loops[loop].timing);
      pm_timing_add(&sums[loop].saturated, iterations, &one.loops[loop].saturated);
    }
    double time = weight * one.loops[0].iterations * one.loops[0].timing.single_core;
    chosen = time > longest ? one : chosen;
    longest = pm_max(longest, time);
  }
  for (uint32_t loop = 0; loop < loops; loop++) {
    pm_loop_model *state = &chosen.loops[loop];
    if (!(sums[loop].iterations > 0))
      continue;
    state->timing = state->saturated = (pm_timing){0};
    pm_timing_add(&state->timing, 1 / sums[loop].iterations, &sums[loop].timing);
    pm_timing_add(&state->saturated, 1 / sums[loop].iterations, &sums[loop].saturated);
    state->iterations = sums[loop].iterations / calls;
  }
  return chosen;
}

pm_predictions pm_predict(pm_arena *arena, const pm_function *function, const pm_machine *machine,
                          const pm_inputs *inputs) {
  pm_predictions predictions = {0};
  PM_EACH(nest, function->nests) {
    pm_arena scratch = pm_arena_scratch(arena);
    pm_model model = {.arena = &scratch,
                      .function = function,
                      .nest = nest,
                      .machine = machine,
                      .inputs = inputs};
    if (!nest->skipped) {
      model = pm_model_run_cases(model);
      pm_remember_shapes(&scratch, &model.sizes.binding);
      pm_doubt_neighbours(&model);
    }
    for (uint32_t loop = 0; loop < nest->loops.count; loop++) {
      if (nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC)
        continue;
      writer w = {arena, &model, loop, PM_PUSH(arena, predictions)};
      *w.out = blank(nest, loop);
      if (!nest->skipped)
        describe(&w);
      keep_names(arena, w.out);
    }
    pm_arena_release(&scratch);
  }
  return predictions;
}
