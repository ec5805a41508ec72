/* unroll-and-jam */
#include "advice/change/subject.h"

void pm_propose_jamming(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
