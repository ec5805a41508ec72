/* reduction-for-atomic */
#include "advice/change/subject.h"

void pm_propose_team_reduction(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
