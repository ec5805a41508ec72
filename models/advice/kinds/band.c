#include "advice/kinds/band.h"

#include "base/number.h"

#include <math.h>

void pm_follow_variables(pm_values *values, uint32_t top, uint32_t loop, double *strides) {
  const pm_loop_info *loops = values->analysis->loops;
  for (uint32_t inner = loop; inner > top; inner = (uint32_t)loops[inner].parent)
    for (uint32_t level = loops[top].level; level < loops[inner].level; level++) {
      double shift = pm_shift_of(values, inner, level);
      strides[level] -= isnan(shift) ? 0 : shift * strides[loops[inner].level];
    }
}

pm_variant *pm_vary_upright(pm_arena *arena, const pm_subject *subject, uint32_t top,
                            uint32_t loop) {
  pm_values *values = pm_values_of(arena, subject->analysis);
  pm_variant *variant = pm_vary(arena, subject->timed, loop);
  variant->function.options = *subject->options;
  variant->unaliased = subject->unaliased;
  for (; loop > top; loop = (uint32_t)subject->analysis->loops[loop].parent) {
    pm_shape *shape = pm_edit_shape(variant, loop);
    PM_EACH(access, shape->accesses)
      pm_follow_variables(values, top, loop, access->strides);
  }
  return variant;
}

static double with_walks_beside(const pm_subject *subject, const pm_timing *timing) {
  double cycles = timing->by_level[pm_cache_count(subject->machine)];
  double walks = timing->penalties[PM_PENALTY_TLB] * cycles / timing->single_core;
  return walks > 0 ? pm_max(cycles - walks, walks) : cycles;
}

double pm_cycles_to_beat(const pm_subject *subject, uint32_t top, uint32_t loop) {
  pm_timing upright = pm_variant_timing(pm_vary_upright(subject->arena, subject, top, loop));
  return fmin(with_walks_beside(subject, &upright),
              with_walks_beside(subject, loop == subject->loop
                                             ? &subject->timing
                                             : &subject->timed->loops[loop].timing));
}

const char *pm_bounds_words(const pm_band *band, uint32_t top) {
  return top < band->loops[band->rectangular - 1] ? ", adapting the bounds" : "";
}

double pm_work_beside(const pm_subject *subject, uint32_t top) {
  double iterations = 0;
  for (uint32_t loop = top; loop < subject->analysis->loops[top].end; loop++) {
    bool counts = loop > subject->loop || subject->analysis->loops[loop].end <= subject->loop;
    PM_EACH(access, subject->analysis->loops[loop].accesses)
      counts |= access->write && loop != subject->loop;
    iterations += counts ? pm_max(1, subject->timed->loops[loop].iterations) : 0;
  }
  return iterations / subject->timed->loops[subject->loop].iterations;
}

double pm_cycles_within(const pm_subject *subject, uint32_t loop) {
  const pm_timed_loop *timed = &subject->timed->loops[loop];
  return timed->iterations * timed->timing.by_level[pm_cache_count(subject->machine)];
}

double pm_cycles_at_worst(const pm_variant *variant) {
  pm_variant worst = *variant;
  worst.code.entry.setup *= 2;
  worst.code.entry.remainder *= 2;
  return pm_variant_cycles(&worst);
}

void pm_state_legality(const pm_subject *subject, const pm_legality *legality, pm_proposal *out) {
  if (legality->rounds)
    pm_state_reordering(subject, out);
  pm_state_conditions(subject->arena, pm_subject_dependences(subject), &legality->conditions, out);
  out->derived = legality->derived;
}

bool pm_may_reorder_p(const pm_subject *subject, uint32_t top, pm_reordering how,
                      pm_proposal *out) {
  pm_legality answer = pm_may_reorder(pm_subject_dependences(subject), top, subject->loop, how);
  if (answer.legal)
    pm_state_legality(subject, &answer, out);
  return answer.legal;
}
