/* Asks the model of single nests about one entry to a loop, at the sizes of the run.  A loop that
   is not parallel for all sizes is asked about again, with those of the run as constants.

   Entries share a price if their work is within a step of each other.  Once a loop has been priced
   many times, the nearest price is scaled. */
#include "program/port/porter.h"

#include "base/number.h"
#include "gpu/search/correction.h"
#include "program/join/join.h"
#include "program/link/linkage.h"

#include <math.h>

enum {
  MAX_PRICES = 16, /* of one loop */
  STEPS_PER_OCTAVE = 4,
};
/* A loop with this much of the time gets the search of `perfmodel gpu`, and others the compiler's.
 */
static const double thorough_share = 0.02;

typedef struct known_price {
  uint64_t aliases, sizes;
  double iterations;
  pm_kernel_price price;
} known_price;

typedef struct pm_priced_loop {
  PM_ARRAY(known_price) prices;
  pm_joined joined;
  bool thorough;
  double other_bytes, cells; /* of the entry at hand */
} pm_priced_loop;

static uint64_t key_of(const pm_stored_function *stored, uint32_t nest, uint32_t loop) {
  return pm_hash_mix((uintptr_t)stored, (uint64_t)nest << 32 | loop);
}

void pm_start_pricing(pm_porter *p) {
  pm_error unused;
  p->program = pm_link_program(p->arena, p->linkage->stored);
  pm_gpu_load_correction(p->arena, NULL, &p->correction, &unused);
  PM_EACH(loop, p->time.loops)
    PM_EACH(copy, loop->copies)
      if (loop->seconds >= thorough_share * p->time.assumed_seconds)
        pm_map_add(p->arena, &p->hot, key_of(copy->stored, copy->nest, copy->loop));
}

static pm_priced_loop *loop_of(pm_porter *p, const pm_linked *function, uint32_t index) {
  const pm_cycle *cycle = &function->skeleton.cycles.at[index];
  pm_priced_loop **known = PM_FIND(p->loops, (uintptr_t)cycle);
  if (known)
    return *known;
  pm_priced_loop *loop = PM_NEW(p->arena, pm_priced_loop, 1);
  loop->thorough = pm_map_get(&p->hot, key_of(function->stored, cycle->nest - 1, cycle->loop));
  if (function->cycles[index].calls && !p->as_written)
    loop->joined =
        pm_join_calls(p->arena, p->linkage, function, cycle->nest - 1, cycle->loop, p->demangle);
  return *PM_INSERT(p->arena, p->loops, (uintptr_t)cycle) = loop;
}

/* The cost function keeps the arrays in L2 between launches if all of them fit. */
static void add_other_data(pm_arena *arena, pm_gpu_program *program, double bytes) {
  uint32_t position = program->arrays.count;
  if (bytes > 0)
    *PM_PUSH(arena, program->arrays) = (pm_gpu_array){"", bytes, .next = position};
}

static const char *why_serial(const pm_offload_scheme *scheme) {
  if (scheme->reason)
    return scheme->reason;
  const pm_offload_nest *moved = scheme->nests.at;
  return moved->hosts.count && !moved->stencil ? moved->hosts.at[0].reason : NULL;
}

static void take_plan(const pm_offload *offload, pm_kernel_price *price) {
  const pm_offload_nest *moved = offload->scheme->nests.at;
  price->kind = moved->hosts.count ? PM_PIECE_TIME_LOOP : PM_PIECE_NEST;
  price->seconds = price->verdict->kernel_seconds;
  price->socket_seconds = price->verdict->cpu_seconds;
  for (uint32_t i = 0; i < offload->part_count; i++)
    PM_EACH(kernel, offload->parts[i].program.kernels)
      price->results += kernel->reductions.count ? kernel->launches : 0;
  PM_EACH(reference, moved->references)
    price->guards_stores |= reference->write && reference->guard &&
                            pm_inside_p(moved->analysis, reference->loop, moved->loop);
}

static pm_outlined_list outlined_in(pm_porter *p, const pm_unit *unit) {
  const pm_outlined_list *known = PM_FIND(p->outlined, (uintptr_t)unit);
  if (known)
    return *known;
  return *PM_INSERT(p->arena, p->outlined, (uintptr_t)unit) =
             pm_outlined_in(p->arena, &p->linkage->stored, unit);
}

static pm_offload_question question_for(pm_arena *arena, pm_porter *p, const pm_linked *function,
                                        const pm_around *entry, const pm_priced_loop *loop) {
  const pm_cycle *cycle = &function->skeleton.cycles.at[entry->loop->index];
  const pm_function *facts = &function->stored->record.facts;
  const pm_nest *nest = &facts->nests.at[cycle->nest - 1];
  pm_inputs *inputs = PM_NEW(arena, pm_inputs, 1);
  *inputs = pm_inputs_at(arena, p->timer, function, entry);
  pm_offload_question question = {.cpu = p->time.machine, .gpu = p->gpu, .inputs = inputs};
  if (loop->joined.calls.count) {
    pm_ask_about_joined(arena, &question, &loop->joined, p->trace, entry->loop);
    question.cpu = pm_with_joined_callees(&p->program, &loop->joined, question.cpu);
    return question;
  }
  question.outlined = outlined_in(p, function->stored->unit);
  *PM_PUSH(arena, question.targets) = (pm_offload_target){facts, nest, {nest, cycle->loop}, NULL};
  return question;
}

static const pm_ties *ties_of(const pm_around *entry) {
  while (entry->outer && !entry->loop->ties.count)
    entry = entry->outer;
  return &entry->loop->ties;
}

/* Returns why OFFLOAD is no piece, or NULL.  A directive answers for the conditions. */
static const char *obstacle_of(pm_arena *arena, const pm_offload *offload,
                               const pm_derived *derived) {
  pm_offload_nest *moved = offload->scheme->nests.at;
  const pm_parallelism *own = pm_parallelism_of(moved->dependences, moved->loop);
  const char *reason = offload->reason ? offload->reason : why_serial(offload->scheme);
  bool spread = false;
  PM_EACH(kernel, moved->kernels)
    spread |= kernel->axis_count > 0;
  if (reason || !spread)
    return reason ? reason : own->reason ? own->reason : "it is too short to spread";
  reason = derived ? pm_settle_conditions(arena, derived, offload, moved) : NULL;
  if (own->declared)
    moved->conditions = (pm_conditions){0};
  return own->declared ? NULL : reason;
}

/* PINNED are the sizes that the nest of QUESTION has as constants, or NULL. */
static pm_kernel_price ask(pm_arena *arena, const pm_porter *p, const pm_offload_question *question,
                           const pm_derived *derived, const pm_priced_loop *loop,
                           const char *pinned) {
  pm_offload_scheme *scheme = pm_scheme_of(arena, question);
  pm_kernel_price price = {PM_PIECE_SERIAL, why_serial(scheme), .pinned = pinned != NULL};
  if (price.reason)
    return price;
  pm_offload *offload = pm_size_offload(arena, scheme, &scheme->inputs);
  if ((price.reason = obstacle_of(arena, offload, derived)))
    return price;
  if (!offload->scheme->nests.at->hosts.count) {
    pm_offload_part *part = offload->parts;
    pm_fit_cells(&part->program, loop->cells);
    add_other_data(arena, &part->program, loop->other_bytes);
    part->model = pm_gpu_new_model(arena, &part->program, p->gpu);
  }
  pm_gpu_constraints constraints = pm_start_constraints(arena, offload);
  pm_offload_verdict *verdict = PM_NEW(arena, pm_offload_verdict, 1);
  constraints.thorough = loop->thorough;
  constraints.correction = p->correction;
  *verdict = pm_plan_offload(arena, offload, &constraints, PM_GPU_DETAILED);
  if (pinned)
    verdict->conditions =
        verdict->conditions ? pm_format(arena, "%s, and %s", pinned, verdict->conditions) : pinned;
  price.verdict = verdict;
  price.reason = verdict->reason || isfinite(verdict->kernel_seconds)
                     ? verdict->reason
                     : "its time on the GPU is not known";
  if (!price.reason)
    take_plan(offload, &price);
  return price;
}

static pm_kernel_price price_anew(pm_arena *arena, pm_porter *p, const pm_linked *function,
                                  const pm_around *entry, const pm_priced_loop *loop) {
  pm_offload_question question = question_for(arena, p, function, entry, loop);
  const pm_derived *derived =
      p->as_written ? NULL
                    : pm_derived_for(arena, question.inputs->derived, question.targets.at->nest);
  if (derived)
    pm_merge_pointers(arena, derived, question.targets.at);
  pm_kernel_price general = ask(arena, p, &question, derived, loop, NULL);
  if (!general.reason || !derived || function->cycles[entry->loop->index].calls)
    return general;
  const char *pinned = pm_pin_sizes(arena, ties_of(entry), question.targets.at);
  pm_kernel_price special = pinned ? ask(arena, p, &question, derived, loop, pinned) : general;
  return special.kind == PM_PIECE_NEST ? special : general;
}

static pm_kernel_price scaled(const pm_gpu *gpu, pm_kernel_price price, double work) {
  double launch = pm_min(pm_serial_seconds(gpu, 0), price.seconds);
  price.seconds = launch + (price.seconds - launch) * work / price.work;
  price.socket_seconds *= work / price.work;
  return price;
}

static pm_kernel_price price_chunks(pm_porter *p, const pm_linked *function, const pm_around *entry,
                                    double other_bytes, double chunks) {
  const pm_action *action = entry->loop;
  pm_priced_loop *loop = loop_of(p, function, action->index);
  double work = pm_max(1, chunks * pm_sums_of(p, function, action).work), least = INFINITY;
  uint64_t aliases = pm_hash_aliases(ties_of(entry)), sizes = pm_hash_sizes(ties_of(entry));
  const known_price *nearest = NULL;
  PM_EACH(known, loop->prices) {
    double octaves = fabs(log2(work / known->price.work)) +
                     fabs(log2((1 + action->iterations) / (1 + known->iterations)));
    if (known->aliases == aliases && (!known->price.pinned || known->sizes == sizes) &&
        octaves < least) {
      nearest = known;
      least = octaves;
    }
  }
  if (nearest && (least * STEPS_PER_OCTAVE < 1 || nearest->price.kind == PM_PIECE_SERIAL ||
                  loop->prices.count >= MAX_PRICES))
    return scaled(p->gpu, nearest->price, work);
  if (loop->prices.count >= 4 * MAX_PRICES)
    return (pm_kernel_price){PM_PIECE_SERIAL,
                             .reason = "its entries differ too much to prove each"};
  pm_arena scratch = pm_arena_scratch(p->arena);
  loop->other_bytes = other_bytes;
  loop->cells = chunks * pm_collapsed_cells(function, action);
  pm_kernel_price price = price_anew(&scratch, p, function, entry, loop);
  pm_offload_verdict *verdict = price.reason ? NULL : PM_NEW(p->arena, pm_offload_verdict, 1);
  if (verdict)
    *verdict = pm_copy_verdict(p->arena, price.verdict);
  price.verdict = verdict;
  price.reason = pm_copy_string(p->arena, price.reason);
  pm_arena_release(&scratch);
  price.work = work;
  *PM_PUSH(p->arena, loop->prices) = (known_price){aliases, sizes, action->iterations, price};
  return price;
}

pm_kernel_price pm_price_kernel(pm_porter *p, const pm_linked *function, const pm_around *entry,
                                double other_bytes, double chunks) {
  chunks = pm_collapsed_cells(function, entry->loop) > 0 ? pm_max(1, chunks) : 1;
  pm_kernel_price price = price_chunks(p, function, entry, other_bytes, chunks);
  price.seconds /= chunks;
  price.results /= chunks;
  return price;
}
