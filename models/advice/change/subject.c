#include "advice/change/subject.h"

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
  return subject->cycles >= PM_LEAST_SPEEDUP * subject->timing.by_level[0];
}

bool pm_waits_for_core_p(const pm_subject *subject) {
  pm_work transfers = {.traffic = subject->timing.traffic};
  pm_timing bare =
      pm_ecm(&transfers, subject->machine, &subject->workload->inputs, subject->workload->cores);
  return subject->cycles >= PM_LEAST_SPEEDUP * bare.by_level[pm_cache_count(subject->machine)];
}

void pm_propose_nothing(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
