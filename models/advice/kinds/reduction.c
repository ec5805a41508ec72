/* split-reduction: keeps several partial results, so that an addition need not wait for the last.

   s += a[i] takes the 3 or 4 cycles of an addition.  With 8 sums in two vectors of 4, those cycles
   cover 8 iterations.  The advice is the least number of partial results that comes near the best.

   GCC turns independent sums into vectors whenever its vectoriser is on.  A maximum, or a sum
   under a condition, keeps its instructions. */
#include "advice/change/recode.h"

#include <math.h>

/* The usual number prices a size that gains nothing from a change made for other sizes. */
enum { MOST_PARTIAL_RESULTS = 16, USUAL_PARTIAL_RESULTS = 8, LEAST_PASSES = 4 };
/* Twice the partial results have to gain this much more. */
static const double worth_doubling = 1.15;

typedef struct chains {
  uint32_t count; /* 0 if the loop carries anything but reductions */
  bool real;      /* their rounding depends on the order */
  bool assembled; /* the body can be written anew */
} chains;

static bool gathers_in_memory_p(const pm_subject *subject) {
  PM_EACH(access, subject->shape->accesses)
    if (access->access->write && access->strides[subject->level] == 0)
      return true;
  return false;
}

/* Partial results in variables leave the accesses to memory in their order. */
static const pm_parallelism *order_of(const pm_subject *subject) {
  pm_dependences *tests = pm_subject_dependences(subject);
  return gathers_in_memory_p(subject) ? pm_parallelism_of(tests, subject->loop)
                                      : pm_scalar_order_of(tests, subject->loop);
}

static chains find_chains(const pm_subject *subject) {
  const pm_parallelism *order = order_of(subject);
  chains found = {0};
  if (!order->parallel || order->privates.count)
    return found;
  PM_EACH(reduction, order->reductions)
    if (reduction->op == PM_OP_SELECT ||
        (reduction->update && reduction->update->address->varies >> subject->level & 1))
      return found;
  found.real = pm_rounds_p(subject->nest, order);
  pm_loop_body body;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  found.assembled = pm_read_body(pm_unchanged(subject), false, &body) && !body.in_order &&
                    !(body.routines >> PM_ROUTINE_VECTOR) &&
                    pm_recode(pm_unchanged(subject), &recipe);
  if (found.assembled ||
      pm_parallelism_of(pm_subject_dependences(subject), subject->loop)->parallel)
    found.count = pm_running_loop(subject->nest, subject->loop) == subject->loop
                      ? order->reductions.count
                      : 0;
  return found;
}

static bool dense_p(const pm_subject *subject) {
  PM_EACH(access, subject->shape->accesses)
    if (access->strides[subject->level] != 0 &&
        (access->strides[subject->level] != access->access->bytes || access->access->write))
      return false;
  return true;
}

/* Returns the loop with COUNT partial results of each chain, or NULL if that cannot be done. */
static const pm_variant *split(const pm_subject *subject, const chains *found, uint32_t count) {
  if (!found->assembled)
    return count * found->count <= subject->machine->spare_registers
               ? pm_with_chains(subject, count)
               : NULL;
  pm_variant *variant = pm_unchanged(subject);
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.vectorised = subject->options->vectoriser != PM_VECTORISES_NOTHING && dense_p(subject);
  recipe.reorders = true;
  recipe.reloads = false;
  recipe.partial_results = count;
  if (!pm_recode(variant, &recipe))
    return NULL;
  uint32_t lanes = variant->code.main->lanes;
  return count * found->count <= subject->machine->spare_registers * (lanes ? lanes : 1) ? variant
                                                                                         : NULL;
}

void pm_propose_partial_results(const pm_subject *subject, pm_proposal *out) {
  const pm_core_time *core = &subject->code->core;
  bool waits =
      core->cause == PM_CAUSE_CHAIN && core->chain >= PM_LEAST_SPEEDUP * pm_busy_time(core);
  if (!subject->options->optimises || !(waits || subject->committed) ||
      !pm_waits_for_core_p(subject))
    return;
  chains found = find_chains(subject);
  uint32_t best = 0;
  double least = subject->cycles;
  for (uint32_t count = 2; found.count && count <= MOST_PARTIAL_RESULTS &&
                           count * LEAST_PASSES <= subject->shape->trips[subject->level];
       count *= 2) {
    const pm_variant *variant = split(subject, &found, count);
    double cycles = variant ? pm_variant_cycles(variant) : NAN;
    if (best && !(cycles * worth_doubling <= least))
      break;
    if (cycles * PM_LEAST_SPEEDUP <= least) {
      best = count;
      least = cycles;
      out->after = variant;
    }
  }
  if (!best && found.count && subject->committed &&
      (out->after = split(subject, &found, USUAL_PARTIAL_RESULTS))) {
    best = USUAL_PARTIAL_RESULTS;
    least = pm_variant_cycles(out->after);
  }
  if (!best)
    return;
  out->speedup = (found.assembled ? pm_fair_cycles(subject) : subject->cycles) / least;
  out->action = pm_format(
      subject->arena, "keep %u partial results of %s reduction, and combine them after the loop",
      best, found.count > 1 ? "each" : "the");
  if (found.real)
    pm_state_reordering(subject, out);
  pm_state_conditions(subject->arena, pm_subject_dependences(subject),
                      &order_of(subject)->conditions, out);
}
