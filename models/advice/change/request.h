/* What advice is asked about. */
#ifndef PM_ADVICE_CHANGE_REQUEST_H
#define PM_ADVICE_CHANGE_REQUEST_H

#include "cpu/predict.h"

/* A function, with what its predictions were made from. */
typedef struct pm_advice_request {
  pm_studies *studies;
  const pm_machine *machine;
  const pm_inputs *inputs;
  const struct pm_gpu *gpu;          /* NULL if there is none to offload to */
  const struct pm_timed_nest *timed; /* what pm_predict has kept; may be NULL */
} pm_advice_request;

#endif
