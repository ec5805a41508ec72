/* Runs the models over a nest.

   ECM applies to a machine loop.  A source loop that was fully unrolled has none: its data moves
   while the machine loop around it, its host, runs, and it is given a share of the host's time by
   the size of its body.  An iteration of an outer loop costs its own instructions and data, plus
   the iterations of its inner loops. */
#include "cpu/nest.h"

#include "base/number.h"
#include "workload/branches/hints.h"
#include "workload/branches/priors.h"

#include <math.h>
#include <string.h>

/* Returns the iterations of the inner loop INNER per iteration of its parent. */
static double repeats(const pm_model *model, pm_shapes *shapes, uint32_t inner) {
  pm_shape trips;
  const pm_shape *shape = shapes->by_loop[inner];
  if (!shape)
    pm_shape_trips(shapes->binding, inner, &trips);
  return model->analysis->loops[inner].weight * (shape ? shape : &trips)->own_trips;
}

static void add_l1_bytes(const pm_loop_info *info, double scale, double *load, double *store) {
  PM_EACH(access, info->accesses)
    if (access->address->varies & pm_own_levels(info))
      *(access->write ? store : load) += scale * access->weight * access->bytes;
}

/* Adds SCALE iterations of LOOP, and of the inner loops with the same host, to WORK. */
static void add_work(const pm_model *model, pm_shapes *shapes, uint32_t loop, double scale,
                     pm_work *work) {
  const pm_loop_info *info = &model->analysis->loops[loop];
  pm_traffic traffic = pm_own_traffic(model, shapes, loop);
  pm_traffic_add(&work->traffic, scale, &traffic);
  if (model->inputs->traffic != PM_TRAFFIC_LC) {
    pm_page_misses pages = pm_page_misses_of(model, shapes, loop);
    work->same_set_cycles = pm_max(work->same_set_cycles, pm_same_set_cycles(model, shapes, loop));
    work->pages.first += scale * pages.first;
    work->pages.second += scale * pages.second;
  }
  add_l1_bytes(info, scale, &work->l1_load_bytes, &work->l1_store_bytes);
  PM_EACH(flops, model->nest->loops.at[loop].flops)
    work->flop_slots += scale * flops->count * flops->bytes / sizeof(double);
  for (uint32_t inner = loop + 1; inner < info->end; inner = model->analysis->loops[inner].end)
    if (!model->loops[inner].code.main)
      add_work(model, shapes, inner, scale * repeats(model, shapes, inner), work);
}

pm_timing pm_model_machine_loop(const pm_model *model, pm_shapes *shapes, uint32_t loop) {
  const pm_loop_model *state = &model->loops[loop];
  pm_work work = {.core = state->code.core, .entry = state->entry, .splits = state->splits};
  add_work(model, shapes, loop, 1, &work);
  if (model->analysis->loops[loop].end == loop + 1)
    work.regular_run = pm_regular_run(model, shapes, loop);
  work.chased_lines = pm_chased_lines(model, shapes, loop);
  return pm_ecm(&work, model->machine, model->inputs, model->cores);
}

static bool unit_strides_p(pm_model *model, uint32_t loop) {
  const pm_loop_info *info = &model->analysis->loops[loop];
  bool unit = true;
  bool versioned = false;
  PM_EACH(version, model->nest->loops.at[loop].versions)
    versioned |= (version->transforms & PM_UNIT_STRIDE) != 0;
  if (!versioned)
    return false;
  for (uint32_t inner = loop + 1; inner < info->end; inner = model->analysis->loops[inner].end)
    unit &= unit_strides_p(model, inner) || !model->loops[inner].code.main;
  PM_EACH(access, pm_shape_of(&model->shapes, loop)->accesses) {
    const pm_poly *stride = pm_access_stride(model->analysis, access->access, info->level);
    double constant;
    if (info->end == loop + 1 && stride && !pm_poly_constant_p(stride, &constant))
      unit &= access->strides[info->level] == access->access->bytes;
  }
  return unit;
}

static void choose_code(pm_model *model, uint32_t loop) {
  const pm_loop_info *info = &model->analysis->loops[loop];
  pm_loop_model *state = &model->loops[loop];
  uint32_t runs_as = model->nest->loops.at[loop].runs_as;
  pm_run run = {.trips = pm_shape_of(&model->shapes, runs_as ? runs_as - 1 : loop)->own_trips,
                .unit_strides = unit_strides_p(model, loop),
                .innermost = !state->has_inner};
  pm_recurrence recurrence = {INFINITY, INFINITY};
  if (info->end == loop + 1 && !runs_as)
    recurrence = pm_recurrence_of(model, loop);
  run.read_back_after = recurrence.nearest;
  run.carried_over = recurrence.carried;
  if (info->parent >= 0)
    run.trips *= pm_max(1, model->nest->loops.at[info->parent].jam);
  add_l1_bytes(info, 1, &run.load_bytes, &run.store_bytes);
  state->code = pm_choose_code(model->arena, model->function, &model->nest->loops.at[loop],
                               model->machine, &run);
  if (info->parent >= 0)
    model->loops[info->parent].has_inner |= state->has_inner || state->code.main;
}

/* Returns a callee whose work the instructions do not show, such as a copy of any length. */
static const char *bulk_callee(const pm_model *model, uint32_t loop) {
  const pm_loop *facts = &model->nest->loops.at[loop];
  for (pm_ref ref = facts->first; model->analysis->loops[loop].calls && ref < facts->end; ref++) {
    const pm_node *node = &model->nest->nodes.at[ref];
    if (node->op == PM_OP_CALL && pm_starts_with(node->name, "mem") &&
        !isnan(pm_call_cycles(model->machine, node->name)) &&
        (!node->guard || model->nest->nodes.at[node->guard].weight >= PM_COLD_WEIGHT))
      return node->name;
  }
  return NULL;
}

static const char *partial_reason(const pm_model *model, uint32_t loop) {
  const pm_core_time *core = &model->loops[loop].code.core;
  const char *callee = core->unknown_callee ? core->unknown_callee : bulk_callee(model, loop);
  /* GCC numbers the class of a lambda, as in "._anon_3::operator()". */
  if (pm_starts_with(callee, ".") && strstr(callee, "::"))
    callee = pm_format(model->arena, "{unnamed}%s", strstr(callee, "::"));
  if (callee)
    return *callee ? pm_format(model->arena, "it calls %.*s, whose cost is unknown",
                               (int)strcspn(callee, "."), callee)
                   : "it calls a function through a pointer";
  if (core->inline_asm)
    return "it holds inline assembly, whose cost is unknown";
  if (model->nest->loops.at[loop].flags & PM_LOOP_IRREDUCIBLE)
    return "it holds a cycle of jumps that is not a loop";
  return NULL;
}

static uint32_t size_assumptions(const pm_model *model, uint32_t loop) {
  uint32_t assumptions = 0;
  pm_indices symbols = pm_symbols_of(model->arena, model->analysis, loop);
  PM_EACH(symbol, symbols) {
    const pm_symbol *known = &model->sizes.symbols[*symbol];
    assumptions |= known->origin == PM_FROM_EXTENT ? PM_ASSUMES_EXTENT : 0;
    if (known->origin == PM_ASSUMED)
      assumptions |= known->roles & PM_ROLE_SCALES  ? PM_ASSUMES_LARGE_DATA
                     : known->roles & PM_ROLE_PITCH ? PM_ASSUMES_CONTIGUOUS
                                                    : PM_ASSUMES_MINOR_SIZE;
  }
  for (int at = (int)loop; at >= 0; at = model->analysis->loops[at].parent)
    if (model->sizes.trips[at].roles & PM_ROLE_SCALES)
      assumptions |= PM_ASSUMES_LARGE_DATA | PM_ASSUMES_TRIP_COUNT;
  return assumptions | (model->sizes.trips[loop].origin == PM_ASSUMED ? PM_ASSUMES_TRIP_COUNT : 0);
}

/* Notes what LOOP's own body leaves uncertain. */
static void add_doubts(pm_model *model, uint32_t loop) {
  const pm_loop_info *info = &model->analysis->loops[loop];
  pm_loop_model *state = &model->loops[loop];
  const char *reason = partial_reason(model, loop);
  state->reason = reason ? reason : state->reason;
  state->assumptions |= size_assumptions(model, loop);
  PM_EACH(access, pm_shape_of(&model->shapes, loop)->accesses)
    if (pm_indirect_p(model, loop, access) && isnan(pm_locality_of(model, access)))
      state->scattered += access->access->weight;
  if (info->guessed_branches && !state->has_inner)
    state->branches += state->code.core.branches;
  bool checked = false;
  PM_EACH(version, model->nest->loops.at[loop].versions)
    checked |= (version->transforms & PM_FALLBACK) != 0;
  state->assumptions |= (state->scattered > 0 ? PM_ASSUMES_LOCAL_INDICES : 0) |
                        (info->guessed_branches ? PM_ASSUMES_BRANCHES : 0) |
                        (info->early_exit && info->trips && isnan(model->sizes.binding.trips[loop])
                             ? PM_ASSUMES_NO_EARLY_EXIT
                             : 0) |
                        (state->code.core.typical ? PM_ASSUMES_TYPICAL_COST : 0) |
                        (state->code.core.foreign ? PM_ASSUMES_FOREIGN_CODE : 0) |
                        (state->code.core.calls >= 1 ? PM_ASSUMES_LIBRARY_COST : 0) |
                        (checked ? PM_ASSUMES_NO_OVERLAP : 0);
}

/* Returns the accesses and flops of an iteration of LOOP's own body; never quite 0. */
static double own_size(const pm_model *model, uint32_t loop) {
  double size = 1e-6 + model->analysis->loops[loop].accesses.count;
  PM_EACH(flops, model->nest->loops.at[loop].flops)
    size += flops->count;
  return size;
}

/* Returns the loop whose machine code enters that of LOOP, or -1. */
static int entered_from(const pm_model *model, uint32_t loop) {
  int parent = model->analysis->loops[loop].parent;
  return parent < 0 || !model->loops[loop].code.main ? -1 : model->loops[parent].host;
}

static double entries_of(const pm_model *model, uint32_t loop) {
  const pm_loop_info *info = &model->analysis->loops[loop];
  return info->weight * (info->parent < 0 ? 1 : model->loops[info->parent].iterations);
}

/* Takes from HOST the instructions that do none of its own work, and returns their cycles for each
   entry to a machine loop inside it. */
static double hand_down_setup(pm_model *model, uint32_t host) {
  pm_loop_model *state = &model->loops[host];
  double entries = 0;
  double own = 0;
  for (uint32_t loop = host; loop < model->analysis->loops[host].end; loop++) {
    bool runs = model->loops[loop].iterations > 0;
    entries += runs && entered_from(model, loop) == (int)host ? entries_of(model, loop) : 0;
    own += model->loops[loop].host == (int)host
               ? own_size(model, loop) * model->loops[loop].iterations
               : 0;
  }
  pm_core_time all = state->code.core;
  if (!(entries > 0 && all.slots * state->iterations > own))
    return 0;
  double share = 1 - own / (all.slots * state->iterations);
  all.calls = all.flops = 0;
  pm_core_time_add(&state->code.core, -share, &all);
  double cycles = share * pm_busy_time(&all) + state->entry.setup;
  state->entry.setup = 0;
  return cycles * state->iterations / entries;
}

/* Works out, from the outermost loop inwards, what entering each machine loop costs. */
static void add_entry_costs(pm_model *model) {
  double *handed_down = PM_NEW(model->arena, double, model->nest->loops.count);
  for (uint32_t loop = 0; loop < model->nest->loops.count; loop++) {
    pm_loop_model *state = &model->loops[loop];
    if (!state->code.main)
      continue;
    int outer = entered_from(model, loop);
    double setup = outer >= 0 ? handed_down[outer]
                              : model->nest->setup_insns / model->machine->issue_width /
                                    pm_max(1, entries_of(model, loop));
    state->entry = pm_entry_costs_of(model, loop, setup);
    state->entry.mispredictions = state->has_inner ? 0 : pm_misprediction_cycles(model, loop);
    state->splits = pm_splits_of(model, loop);
    handed_down[loop] = state->has_inner ? hand_down_setup(model, loop) : 0;
  }
}

/* Gives LOOP, which has a share of the time of the WHOLE machine loop, the traffic that it causes.
 */
static void claim_traffic(pm_model *model, uint32_t loop, const pm_timing *whole) {
  pm_timing *timing = &model->loops[loop].timing;
  timing->traffic = pm_own_traffic(model, &model->shapes, loop);
  for (int level = 0; level < PM_MAX_CACHES; level++) {
    double all = whole->traffic.load[level] + whole->traffic.store[level];
    double own = timing->traffic.load[level] + timing->traffic.store[level];
    timing->link_cycles[level] = all > 0 ? whole->link_cycles[level] * own / all : 0;
  }
}

/* Returns the timing of HOST's machine loop, which alone is WHOLE, when ranks fill the socket. */
static pm_timing saturate(const pm_model *model, uint32_t host, const pm_timing *whole) {
  pm_inputs inputs = *model->inputs;
  pm_model full = *model;
  inputs.ranks = (uint32_t)floor(model->machine->cores / model->cores);
  full.inputs = &inputs;
  full.sharers = model->cores * inputs.ranks;
  full.simulated = NULL;
  bool shared = false;
  for (uint32_t level = 0; level < pm_cache_count(model->machine); level++)
    shared |= whole->traffic.load[level] + whole->traffic.store[level] > 0;
  return shared && full.sharers > model->sharers ? pm_model_machine_loop(&full, &full.shapes, host)
                                                 : *whole;
}

/* Shares the time of HOST's machine loop among the source loops in it. */
static void share_out(pm_model *model, uint32_t host) {
  pm_timing whole = pm_model_machine_loop(model, &model->shapes, host);
  pm_timing saturated = model->unsaturated ? whole : saturate(model, host, &whole);
  uint32_t end = model->analysis->loops[host].end;
  uint32_t sharers = 0;
  double size = 0;
  for (uint32_t loop = host; loop < end; loop++)
    if (model->loops[loop].host == (int)host) {
      sharers++;
      size += own_size(model, loop) * model->loops[loop].iterations;
    }
  if (sharers == 1 || size == 0) {
    model->loops[host].timing = whole;
    model->loops[host].saturated = saturated;
    return;
  }
  for (uint32_t loop = host; loop < end; loop++)
    if (model->loops[loop].host == (int)host) {
      double share = own_size(model, loop) * model->loops[host].iterations / size;
      pm_timing_add(&model->loops[loop].timing, share, &whole);
      pm_timing_add(&model->loops[loop].saturated, share, &saturated);
      claim_traffic(model, loop, &whole);
    }
}

static void add_to_parent(pm_model *model, uint32_t loop) {
  pm_loop_model *state = &model->loops[loop];
  PM_EACH(flops, model->nest->loops.at[loop].flops)
    state->timing.flops += flops->count;
  if (model->analysis->loops[loop].parent < 0)
    return;
  pm_loop_model *parent = &model->loops[model->analysis->loops[loop].parent];
  double count = repeats(model, &model->shapes, loop);
  pm_timing_add(&parent->timing, count, &state->timing);
  pm_timing_add(&parent->saturated, count, &state->saturated);
  if (model->analysis->loops[loop].weight < PM_COLD_WEIGHT)
    return;
  parent->scattered += count * state->scattered;
  parent->branches += count * state->branches;
  parent->assumptions |= state->assumptions;
  parent->reason = state->reason ? state->reason : parent->reason;
}

uint32_t pm_running_level(const pm_model *model, uint32_t loop) {
  uint32_t runs_as = model->nest->loops.at[loop].runs_as;
  uint32_t own = model->analysis->loops[loop].level;
  uint32_t level = runs_as ? model->analysis->loops[runs_as - 1].level : own;
  return level < own ? level : own;
}

bool pm_nameable_p(const pm_model *model, uint32_t symbol) {
  const pm_atom *atom = &model->analysis->algebra.atoms.at[symbol];
  return atom->name && *atom->name && !atom->pointer;
}

double pm_active_cores(const pm_model *model) {
  bool parallel = false;
  PM_EACH(loop, model->nest->loops)
    parallel |= (loop->flags & PM_LOOP_PARALLEL) != 0;
  double own = pm_max(1, floor(model->machine->cores / pm_max(1, model->inputs->ranks)));
  return model->inputs->cores ? model->inputs->cores
         : parallel           ? pm_min(own, model->machine->cores_per_domain)
                              : 1;
}

static void bind_sizes(pm_model *model) {
  const pm_machine *machine = model->machine;
  double cores = model->sized_for > 0 ? model->sized_for : model->cores;
  double cached = cores * pm_capacity(machine, pm_cache_count(machine) - 1, cores);
  model->analysis = pm_analyse(model->arena, model->nest);
  pm_read_counted_tests(model->analysis);
  model->sizes = pm_bind_sizes(model->arena, model->analysis, model->inputs, machine->line_bytes,
                               PM_LARGE_DATA_FACTOR * cached);
}

/* Tests of counters need the sizes, which are then bound again for the new weights. */
static void bind_with_hints(pm_model *model) {
  const pm_nest *facts = model->nest;
  pm_priors priors = pm_priors_of(model->arena, facts);
  bool counts = false;
  for (pm_ref ref = 1; ref < facts->nodes.count && !counts; ref++)
    counts = pm_counts_p(facts, ref);
  if (counts) {
    bind_sizes(model);
    pm_count_priors(model->arena, model->analysis, &model->sizes, &priors);
  }
  model->nest = pm_apply_hints(model->arena, facts, priors, &model->inputs->sizes);
  if (!counts || model->nest != facts)
    bind_sizes(model);
}

void pm_model_run(pm_model *model) {
  const pm_machine *machine = model->machine;
  uint32_t count = model->nest->loops.count;
  model->small = (pm_shrunk_sizes){0};
  model->cores = pm_active_cores(model);
  model->sharers = model->cores * pm_max(1, model->inputs->ranks);
  bind_with_hints(model);
  model->shapes = pm_shapes_make(model->arena, &model->sizes.binding, machine->line_bytes);
  model->loops = PM_NEW(model->arena, pm_loop_model, count);
  for (uint32_t loop = count; loop-- > 0;)
    choose_code(model, loop);
  for (uint32_t loop = 0; loop < count; loop++) {
    pm_loop_model *state = &model->loops[loop];
    int parent = model->analysis->loops[loop].parent;
    state->host = state->code.main ? (int)loop : parent < 0 ? -1 : model->loops[parent].host;
    state->iterations =
        repeats(model, &model->shapes, loop) * (parent < 0 ? 1 : model->loops[parent].iterations);
  }
  pm_prepare_volumes(model);
  if (model->inputs->traffic != PM_TRAFFIC_LC)
    add_entry_costs(model);
  for (uint32_t loop = 0; loop < count; loop++)
    if (model->loops[loop].code.main)
      share_out(model, loop);
  for (uint32_t loop = count; loop-- > 0;) {
    add_doubts(model, loop);
    add_to_parent(model, loop);
  }
}
