/* pad-shared-lines */
#include "advice/change/subject.h"

void pm_propose_line_padding(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
