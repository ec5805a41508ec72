/* call-blas */
#include "advice/change/subject.h"

void pm_propose_blas(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
