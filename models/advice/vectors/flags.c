/* vector-flags */
#include "advice/change/subject.h"

void pm_propose_vector_flags(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}

void pm_apply_vector_flags(const pm_subject *subject, const pm_wide_change *change,
                           pm_proposal *out) {
  (void)subject;
  (void)change;
  (void)out;
}
