/* Studies the loops of a question, and puts numbers to them.  The CPU model binds the sizes, and
   the kernels are lowered with the same values, so that both sides do the same work. */
#include "gpu/offload/lowering.h"

#include "base/number.h"
#include "workload/branches/branches.h"
#include "workload/studies.h"

#include <math.h>

enum { MAX_LISTED_SIZES = 24 };

/* Returns the given sizes that may matter to the targets, and to the regions that they launch. */
static pm_size_inputs sizes_for(pm_arena *arena, const pm_offload_question *question) {
  pm_arena scratch = pm_arena_scratch(arena);
  pm_words words = {.arena = &scratch};
  for (uint32_t i = 0; question->inputs->sizes.count && i < question->targets.count; i++) {
    const pm_offload_target *target = &question->targets.at[i];
    pm_rewritten whole =
        pm_rewrite_nest(&scratch, target->function, target->nest, &question->outlined, false);
    pm_add_nest_words(&words, target->nest);
    pm_add_nest_words(&words, whole.nest);
    PM_EACH(mapping, whole.mappings)
      pm_add_words(&words, mapping->clause.bytes);
  }
  pm_size_inputs sizes = pm_select_sizes(arena, &question->inputs->sizes, NULL, &words);
  pm_arena_release(&scratch);
  return sizes;
}

/* Of several cases of sizes, the most frequent is taken. */
static pm_inputs socket_inputs(pm_arena *arena, const pm_offload_question *question) {
  pm_inputs all = *question->inputs;
  all.sizes = sizes_for(arena, question);
  const pm_size_inputs *sizes = &all.sizes;
  uint32_t chosen = 0;
  for (uint32_t which = 1; which < pm_case_count(sizes); which++)
    chosen = pm_case_weight(sizes, which) > pm_case_weight(sizes, chosen) ? which : chosen;
  pm_inputs inputs = pm_case_of(arena, &all, chosen);
  if (!inputs.cores)
    inputs.cores = (uint32_t)pm_max(1, floor(question->cpu->cores / pm_max(1, inputs.ranks)));
  inputs.traffic = inputs.traffic == PM_TRAFFIC_SIM ? PM_TRAFFIC_REFINED : inputs.traffic;
  return inputs;
}

static void find_stencils(pm_arena *arena, pm_offload_nest *region, pm_studied_nest *out) {
  pm_values *values = pm_values_of(arena, region->analysis);
  uint32_t loop = region->hosts.count ? region->hosts.at[0].loop : region->kernels.at[0].loop;
  const pm_stencil *stencil = pm_find_stencil(values, loop, &out->no_stencil);
  if (stencil && stencil->form != PM_STENCIL_SINGLE && region->hosts.count)
    out->stencil = stencil;
  out->sweeps = PM_NEW(arena, const pm_stencil *, region->kernels.count);
  for (uint32_t i = 0; i < region->kernels.count; i++) {
    const char *unused;
    const pm_region_kernel *kernel = &region->kernels.at[i];
    out->sweeps[i] =
        out->stencil || (kernel->loop == loop && (!stencil || stencil->form == PM_STENCIL_SINGLE))
            ? stencil
            : pm_find_sweep(values, kernel->loop, &unused);
  }
  region->analysis = pm_analysis_with(values);
}

static void study_loop(pm_arena *arena, pm_offload_study *study, const pm_offload_target *target,
                       bool from_one) {
  const pm_offload_question *question = &study->question;
  pm_studied_nest *out = &study->nests[study->region.nests.count];
  *out = (pm_studied_nest){.rewritten = pm_rewrite_nest(arena, target->function, target->nest,
                                                        &question->outlined, from_one)};
  int loop = pm_rewritten_loop(&out->rewritten, target->loop);
  const pm_nest *nest = out->rewritten.nest;
  if (loop < 0)
    return;
  if (!nest->skipped) {
    double *unknown = pm_unknown_odds(arena, nest);
    bool known = target->study && nest == target->nest;
    out->analysis =
        pm_estimate_of(known ? target->study : pm_study_given(arena, nest, &study->inputs));
    nest = pm_weigh_branches(arena, out->analysis->nest, (pm_priors){unknown, unknown},
                             &study->inputs.sizes);
  }
  pm_study *own = PM_NEW(arena, pm_study, 1);
  *own = (pm_study){.arena = arena, .nest = nest, .estimate = out->analysis};
  own = pm_study_as_stencil(own, (uint32_t)loop, &out->equalities);
  study->region.function = out->rewritten.function;
  study->drops_results |= out->rewritten.drops_results && !own->nest->loops.at[loop].directive;
  pm_add_to_region(arena, &study->region, own, (uint32_t)loop, question->style);
  pm_offload_nest *region = &study->region.nests.at[study->region.nests.count - 1];
  if (region->kernels.count)
    find_stencils(arena, region, out);
}

/* `a = b` goes by the bounds of allocatable arrays, and a sweep by its own subscripts.  The two
   can be lined up as a stencil only with a number for those bounds. */
static void study_target(pm_arena *arena, pm_offload_study *study,
                         const pm_offload_target *target) {
  uint32_t index = study->region.nests.count;
  study_loop(arena, study, target, false);
  pm_studied_nest first = study->nests[index];
  if (index == study->region.nests.count || !first.rewritten.reallocates || first.stencil ||
      !study->region.nests.at[index].hosts.count)
    return;
  pm_offload_nest region = study->region.nests.at[--study->region.nests.count];
  study_loop(arena, study, target, true);
  study->assumes_bounds |= study->nests[index].stencil != NULL;
  if (study->nests[index].stencil)
    return;
  study->nests[index] = first;
  study->region.nests.at[index] = region;
  study->region.nests.count = index + 1;
}

pm_offload_study *pm_study_offload(pm_arena *arena, const pm_offload_question *question) {
  pm_offload_study *study = PM_NEW(arena, pm_offload_study, 1);
  *study = (pm_offload_study){.question = *question,
                              .inputs = socket_inputs(arena, question),
                              .nests = PM_NEW(arena, pm_studied_nest, question->targets.count)};
  PM_EACH(target, question->targets)
    study_target(arena, study, target);
  PM_EACH(region, study->region.nests) {
    if (region->kernels.count) {
      study->reason = NULL;
      return study;
    }
    study->reason = study->reason ? study->reason : region->reason;
  }
  study->reason = study->reason ? study->reason : "it has no loop that could be followed";
  return study;
}

const char *pm_why_no_stencil(const pm_offload_study *study) {
  for (uint32_t i = 0; i < study->region.nests.count; i++)
    if (study->region.nests.at[i].hosts.count && !study->nests[i].stencil)
      return study->nests[i].no_stencil;
  return NULL;
}

/* Returns the values of the CPU model for the analysis of REGION, which has more atoms. */
static pm_binding copy_binding(pm_arena *arena, const pm_sized_nest *nest) {
  const pm_binding *from = &nest->workload.sizes.binding;
  uint32_t count = nest->region->analysis->algebra.atoms.count;
  pm_binding binding = {.analysis = nest->region->analysis,
                        .nest = nest->region->nest,
                        .symbols = PM_NEW(arena, double, count),
                        .trips = from->trips,
                        .arbitrary = PM_NEW(arena, bool, count)};
  for (uint32_t atom = 0; atom < count; atom++) {
    bool shared = atom < nest->region->analysis->common_atoms;
    binding.symbols[atom] =
        shared ? from->symbols[atom] : !binding.analysis->algebra.atoms.at[atom].pointer;
    binding.arbitrary[atom] = !shared || from->arbitrary[atom];
  }
  return binding;
}

static void list_size(pm_arena *arena, pm_offload *offload, pm_size size) {
  PM_EACH(known, offload->sizes)
    if (pm_equal(known->name, size.name))
      return;
  if (offload->sizes.count < MAX_LISTED_SIZES)
    *PM_PUSH(arena, offload->sizes) = size;
}

static void list_sizes(pm_arena *arena, pm_offload *offload, const pm_sizes *sizes, uint32_t loop) {
  const pm_analysis *analysis = sizes->binding.analysis;
  const pm_place *place = &analysis->nest->loops.at[loop].place;
  pm_indices symbols = pm_symbols_of(arena, analysis, loop);
  bool named = isnan(sizes->binding.trips[loop]);
  PM_EACH(symbol, symbols) {
    const pm_atom *atom = &analysis->algebra.atoms.at[*symbol];
    if (atom->name && !atom->pointer && sizes->symbols[*symbol].origin != PM_NO_ORIGIN)
      list_size(
          arena, offload,
          (pm_size){atom->name, sizes->binding.symbols[*symbol], sizes->symbols[*symbol].origin});
  }
  if (!named && sizes->trips[loop].origin != PM_NO_ORIGIN &&
      !(analysis->nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC))
    list_size(arena, offload,
              (pm_size){pm_format(arena, PM_TRIPS "%s:%u", pm_base_name(place->file), place->line),
                        sizes->binding.trips[loop], sizes->trips[loop].origin});
}

/* The data can stay on the device while a loop around repeats the work and calls nothing. */
static void count_sharers(pm_sized_nest *nest) {
  const pm_offload_nest *region = nest->region;
  pm_levels moving = 0;
  PM_EACH(site, region->references)
    if (pm_inside_p(region->analysis, site->loop, region->loop))
      moving |= site->address->varies;
  for (int loop = region->analysis->loops[region->loop].parent; loop >= 0;
       loop = region->analysis->loops[loop].parent) {
    if (moving & pm_own_levels(&region->analysis->loops[loop]) ||
        pm_scalar_order_of(region->dependences, (uint32_t)loop)->effects)
      return;
    nest->sharers *= pm_max(1, pm_shape_of(&nest->workload.shapes, (uint32_t)loop)->own_trips);
  }
}

/* Returns the values that the user has given to the symbols of EXACT; NaN for the others. */
static const double *given_values(pm_arena *arena, const pm_sized_nest *nest,
                                  const pm_algebra *exact) {
  double *values = PM_NEW(arena, double, exact->atoms.count);
  for (uint32_t atom = 0; atom < exact->atoms.count; atom++) {
    const pm_poly *estimate = nest->region->analysis->nodes.at[exact->atoms.at[atom].node].value;
    uint32_t own = estimate ? pm_poly_as_atom(estimate) : 0;
    bool given = own && own < nest->region->analysis->common_atoms &&
                 nest->workload.sizes.symbols[own].origin == PM_FROM_ARGUMENT;
    values[atom] = given ? nest->binding.symbols[own] : NAN;
  }
  return values;
}

/* A condition on sizes that are all known may turn out false. */
static const char *broken_condition(pm_arena *arena, const pm_sized_nest *nest) {
  pm_dependences *tests = nest->region->dependences;
  const pm_algebra *algebra = pm_exact_values(tests)->algebra;
  pm_point point = {.symbols = given_values(arena, nest, algebra)};
  PM_EACH(condition, nest->region->conditions.sizes) {
    pm_indices symbols = {0};
    bool known = true;
    pm_poly_symbols(algebra, condition->slack, arena, &symbols);
    PM_EACH(symbol, symbols)
      known &= !isnan(point.symbols[*symbol]);
    if (known && pm_poly_evaluate(algebra, condition->slack, &point) < 0)
      return pm_format(arena, "it is parallel only if %s, which these sizes do not meet",
                       pm_size_condition_text(arena, tests, condition->slack));
  }
  return NULL;
}

static void size_nest(pm_arena *arena, pm_offload *offload, uint32_t index,
                      const pm_inputs *inputs) {
  const pm_offload_study *study = offload->study;
  const pm_rewritten *rewritten = &study->nests[index].rewritten;
  const pm_machine *cpu = study->question.cpu;
  pm_sized_nest *nest = &offload->nests.at[offload->nests.count++];
  const pm_offload_nest *region = nest->region = &study->region.nests.at[index];
  nest->study = &study->nests[index];
  nest->sharers = 1;
  nest->workload = pm_workload_of(arena, nest->study->analysis, cpu, inputs);
  pm_timed_nest timed = pm_time_nest(arena, rewritten->function, cpu, &nest->workload, false);
  count_sharers(nest);
  nest->binding = copy_binding(arena, nest);
  nest->shapes =
      pm_make_shapes(arena, &nest->binding, cpu->line_bytes, 0, region->nest->loops.count);
  for (uint32_t loop = 0; loop < region->analysis->loops[region->loop].end; loop++)
    if (loop >= region->loop || pm_inside_p(region->analysis, region->loop, loop))
      list_sizes(arena, offload, &nest->workload.sizes, loop);
  double cycles = timed.loops[region->loop].timing.by_level[pm_cache_count(cpu)] *
                  pm_shape_of(&nest->workload.shapes, region->loop)->own_trips;
  nest->cpu_seconds = cycles > 0 ? cycles / cpu->clock_hertz : NAN;
  offload->cpu_seconds += nest->cpu_seconds;
  offload->reason = offload->reason ? offload->reason : broken_condition(arena, nest);
}

pm_offload *pm_size_offload(pm_arena *arena, const pm_offload_study *study,
                            const pm_inputs *inputs) {
  pm_offload *offload = PM_NEW(arena, pm_offload, 1);
  *offload = (pm_offload){.study = study, .reason = study->reason};
  offload->nests.at = PM_NEW(arena, pm_sized_nest, study->region.nests.count);
  for (uint32_t i = 0; i < study->region.nests.count; i++)
    if (study->region.nests.at[i].kernels.count)
      size_nest(arena, offload, i, inputs);
  pm_sized_nest *stencil = NULL;
  PM_EACH(nest, offload->nests)
    if (nest->study->stencil && (!stencil || nest->cpu_seconds > stencil->cpu_seconds))
      stencil = nest;
  offload->parts[0].stencil_nest = stencil ? stencil->region : NULL;
  offload->part_count = (stencil != NULL) + (offload->nests.count > (stencil != NULL));
  PM_EACH(nest, offload->nests)
    pm_lower_nest(arena, study->question.gpu, nest, &offload->parts[stencil && nest != stencil]);
  for (uint32_t i = 0; i < offload->part_count; i++) {
    pm_finish_part(study->question.gpu, &offload->parts[i]);
    offload->parts[i].model =
        pm_gpu_new_model(arena, &offload->parts[i].program, study->question.gpu);
    offload->reason =
        offload->reason ? offload->reason : pm_gpu_model_problem(offload->parts[i].model);
  }
  pm_find_transfers(arena, offload);
  return offload;
}
