/* serial-region */
#include "advice/change/subject.h"

void pm_propose_serial_region(const pm_subject *subject, pm_proposal *out) {
  (void)subject;
  (void)out;
}
