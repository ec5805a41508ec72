/* For how many iterations a test keeps its outcome.

   A test compares an amount with zero, and the amount changes by a step in each iteration.  With
   i = 2 and n = 10, `i < n` is -8 < 0 with a step of 1, so it holds for 8 iterations.  If n grows
   by one with each iteration of the loop around, so does that horizon.  A trial stands for as many
   iterations as its nearest horizon allows.  Which of two is the nearer is itself such a test, and
   limits the loops around. */
#include "program/count/counter.h"

#include <math.h>

static const double endless = 1e15;

/* Returns for how many iterations AMOUNT keeps its RELATION, if it changes by STEP. */
static double iterations_for(double amount, double step, pm_relation relation) {
  if (relation == PM_AT_ZERO)
    return amount == 0                                     ? 1
           : -amount / step > 0 && fmod(amount, step) == 0 ? -amount / step
                                                           : INFINITY;
  if (relation == PM_REAL_BELOW_ZERO) /* rounding decides the last, so that is interpreted */
    return -amount / step >= 0 ? fmax(1, floor(-amount / step)) : INFINITY;
  if ((amount < 0) != (step > 0))
    return INFINITY;
  return amount < 0 ? ceil(-amount / step) : floor(amount / -step) + 1;
}

void pm_limit(pm_counter *c, uint32_t depth, pm_horizon horizon) {
  pm_horizon *same = &c->trials[depth].same;
  if (!isinf(same->count) && same->slopes != horizon.slopes && !c->trials[depth].sample)
    pm_hold(c, horizon.count - same->count,
            pm_mix_slopes(&c->tables, horizon.slopes, 1, same->slopes, -1), PM_BELOW_ZERO, -1);
  if (horizon.count < same->count)
    *same = horizon;
}

void pm_hold(pm_counter *c, double amount, const pm_slope *slopes, pm_relation relation, int ends) {
  for (slopes = pm_slopes_outside(slopes, c->depth); slopes; slopes = slopes->outer) {
    pm_trial *trial = &c->trials[slopes->depth];
    pm_horizon horizon = {iterations_for(amount, slopes->step, relation), NULL, 0};
    c->fuel++;
    if (horizon.count < endless) {
      if (amount != 0 || relation != PM_AT_ZERO)
        horizon.slopes = pm_mix_slopes(&c->tables, slopes->outer, -1 / slopes->step, NULL, 0);
      for (const pm_slope *outer = horizon.slopes; outer; outer = outer->outer)
        if (relation == PM_REAL_BELOW_ZERO || outer->step != floor(outer->step))
          horizon.rough |= 1U << outer->depth;
      pm_limit(c, slopes->depth, horizon);
      if (trial->activation == c->activation && (int)trial->loop == ends &&
          horizon.count < trial->end.count)
        trial->end = horizon;
    }
    if (trial->sample)
      return;
  }
}
