/* simd-clause */
#include "advice/change/subject.h"

void pm_propose_simd(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
