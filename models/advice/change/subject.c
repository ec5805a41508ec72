#include "advice/change/subject.h"

#include "cpu/doubts.h"

void pm_time_subject(const pm_arena *arena, pm_subject *subject, const pm_timed_nest *timed) {
  const pm_timed_loop *own = &timed->loops[subject->loop];
  const pm_workload *workload = &timed->workload;
  subject->options = &timed->function->options;
  subject->timed = timed;
  subject->machine = timed->machine;
  subject->workload = workload;
  subject->analysis = workload->analysis;
  subject->nest = workload->nest;
  subject->code = &own->code;
  subject->shape = pm_shape_of(&workload->shapes, subject->loop);
  subject->level = pm_running_level(workload, subject->loop);
  subject->timing =
      pm_leaf_p(subject) && !workload->sizes.listed
          ? own->timing
          : pm_time_loop(arena, subject->machine, workload, subject->loop, &own->code, own->splits);
  subject->cycles = subject->timing.by_level[pm_cache_count(subject->machine)];
}

void pm_predict_subject(pm_arena *arena, pm_subject *subject) {
  pm_prediction *prediction = PM_NEW(arena, pm_prediction, 1);
  *prediction = pm_predict_body(arena, subject->timed, subject->loop);
  prediction->place = subject->nest->loops.at[subject->loop].place;
  prediction->reason = pm_partial_reason(arena, subject->timed, subject->loop);
  prediction->status = prediction->reason ? PM_PARTIAL : PM_MODELLED;
  subject->prediction = prediction;
}

pm_subject pm_subject_after(pm_arena *arena, const pm_subject *subject, const pm_variant *after) {
  pm_timed_loop *loops =
      pm_duplicate(arena, subject->timed->loops, subject->nest->loops.count, sizeof *loops);
  pm_timed_loop *own = &loops[after->loop];
  pm_timing timing = pm_variant_timing(after);
  timing.flops = own->timing.flops;
  for (int outer = (int)after->loop;
       (outer = subject->analysis->loops[outer].parent) >= 0 && loops[outer].iterations > 0;) {
    double repeats = own->iterations / loops[outer].iterations;
    pm_timing_add(&loops[outer].timing, -repeats, &own->timing);
    pm_timing_add(&loops[outer].timing, repeats, &timing);
  }
  own->timing = timing;
  own->code = after->code;
  own->splits = after->splits;
  pm_timed_nest *timed = PM_NEW(arena, pm_timed_nest, 1);
  *timed = (pm_timed_nest){&after->function, after->machine, after->workload, loops};
  pm_subject changed = *subject;
  changed.committed = false;
  changed.loop = after->loop;
  changed.unaliased |= after->unaliased;
  pm_time_subject(arena, &changed, timed);
  pm_predict_subject(arena, &changed);
  return changed;
}

const pm_changed_object *pm_changed_object_of(const pm_wide_change *change,
                                              const pm_access_shape *access) {
  uint32_t object = access->object ? access->object->object : 0;
  PM_EACH(changed, change->objects)
    if (object && changed->object ? object == changed->object
        : changed->name           ? pm_equal(changed->name, access->access->array)
                                  : changed->array == access->array)
      return changed;
  return NULL;
}

pm_changed_object *pm_change_object(pm_arena *arena, pm_wide_change *change,
                                    const pm_access_shape *access) {
  const pm_changed_object *known = pm_changed_object_of(change, access);
  if (known)
    return &change->objects.at[known - change->objects.at];
  pm_changed_object *added = PM_PUSH(arena, change->objects);
  added->object = access->object ? access->object->object : 0;
  added->name = access->access->array;
  added->array = access->array;
  return added;
}

bool pm_feels_change_p(const pm_subject *subject, const pm_wide_change *change) {
  for (uint32_t loop = subject->loop; loop < subject->analysis->loops[subject->loop].end; loop++)
    PM_EACH(access, pm_shape_of(&subject->workload->shapes, loop)->accesses)
      if (pm_changed_object_of(change, access))
        return true;
  return false;
}

pm_dependences *pm_subject_dependences(const pm_subject *subject) {
  if (!*subject->tests)
    *subject->tests = pm_dependences_in(subject->request->studies->arena, subject->study);
  return *subject->tests;
}

bool pm_leaf_p(const pm_subject *subject) {
  return subject->analysis->loops[subject->loop].end == subject->loop + 1;
}

bool pm_has_class_p(const pm_subject *subject, pm_class kind) {
  PM_EACH(insn, subject->code->main->insns)
    if (subject->timed->function->forms.at[insn->form].kind == kind)
      return true;
  return false;
}

bool pm_waits_for_data_p(const pm_subject *subject) {
  return subject->committed || subject->cycles >= PM_LEAST_SPEEDUP * subject->timing.by_level[0];
}

double pm_transfer_time(const pm_subject *subject) {
  pm_work transfers = {.traffic = subject->timing.traffic};
  pm_timing bare =
      pm_ecm(&transfers, subject->machine, &subject->workload->inputs, subject->workload->cores);
  return bare.by_level[pm_cache_count(subject->machine)];
}

bool pm_waits_for_core_p(const pm_subject *subject) {
  return subject->committed || subject->cycles >= PM_LEAST_SPEEDUP * pm_transfer_time(subject);
}

void pm_propose_nothing(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
