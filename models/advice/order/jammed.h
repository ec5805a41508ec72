/* Internal to advice/order/: a loop that does several iterations of outer loops at once. */
#ifndef PM_ADVICE_ORDER_JAMMED_H
#define PM_ADVICE_ORDER_JAMMED_H

#include "advice/change/recode.h"

enum { PM_JAMMED_LOOPS = 2 };

/* The loops that are unrolled, the outer first.  One with a factor of 1 is not. */
typedef struct pm_jam {
  uint32_t loops[PM_JAMMED_LOOPS], factors[PM_JAMMED_LOOPS];
} pm_jam;

static inline uint32_t pm_jam_copies(const pm_jam *jam) {
  return jam->factors[0] * jam->factors[1];
}

/* Gives VARIANT the accesses of all the copies.  An iteration of it is then one of each. */
void pm_jam_accesses(pm_variant *variant, const pm_jam *jam);
/* Returns the copies of BODY, which is that of VARIANT, as one body.  With RELOADS, each loads
   for itself what none of them stores. */
pm_loop_body pm_jam_body(const pm_variant *variant, const pm_loop_body *body, const pm_jam *jam,
                         bool reloads);
/* Returns the registers that this needs for what it keeps from one iteration to the next. */
uint32_t pm_jam_registers(const pm_variant *variant, const pm_loop_body *body, const pm_jam *jam);

#endif
