#include "advice/kinds/band.h"

#include "base/number.h"

pm_variant *pm_vary_band(pm_arena *arena, const pm_subject *subject, const pm_band *band) {
  pm_variant *variant = pm_vary(arena, subject->timed, subject->loop);
  variant->function.options = *subject->options;
  variant->unaliased = subject->unaliased;
  for (uint32_t i = 0; i < band->count; i++) {
    uint32_t own = subject->analysis->loops[band->loops[i]].level;
    for (uint32_t inner = 0; inner <= i && band->follows[i]; inner++) {
      pm_shape *shape = pm_edit_shape(variant, band->loops[inner]);
      PM_EACH(access, shape->accesses)
        for (uint32_t level = 0; level < own; level++)
          access->strides[level] -= band->follows[i] >> level & 1 ? access->strides[own] : 0;
    }
  }
  return variant;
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
  const pm_timed_loop *loops = subject->timed->loops;
  uint32_t caches = pm_cache_count(subject->machine);
  double cycles = loops[loop].iterations * loops[loop].timing.by_level[caches];
  if (!pm_inside_p(subject->analysis, subject->loop, loop))
    return cycles;
  /* The subject may have been changed since. */
  const pm_timed_loop *own = &loops[subject->loop];
  return pm_max(0, cycles - own->iterations * own->timing.by_level[caches]) +
         own->iterations * subject->cycles;
}

double pm_lucky_cycles(const pm_subject *subject) {
  return (subject->cycles + subject->timing.by_level[0]) / 2;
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
