/* branch-free */
#include "advice/change/subject.h"

void pm_propose_selection(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
