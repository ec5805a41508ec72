/* The range of a speedup.

   The times before and after a change are of one loop, with the same data on the same machine, so
   most of their errors cancel.  Less cancels if the change makes it another kind of loop
   (result/kinds.h), and then the errors of the machine's figures count too.  None cancels
   if the core bounded the loop and a cache now does, as others may take that away.  And a large
   gain is seldom had in full, since other limits then show.  The logarithms add in squares:

       ln(speedup / least)^2 = (u ln before_low)^2 + (u ln after_high)^2 + (0.25 ln speedup)^2

   A stream from memory that becomes 1.5 times as fast has u = 0.4 and the factors 0.8 and 1.24, so
   its range starts at 1.5 / 1.17 = 1.28.  What a kind of advice cannot be sure of moves the start
   first.

   A flag or a layout leaves most loops of a program much as they are.  For a loop that only feels
   such a change, u falls with the square root of what it does to the time, below a quarter.

   Limit: assumed sizes are not in the range; the advice says that it is for those. */
#include "advice/change/subject.h"

#include "result/kinds.h"

#include <math.h>

/* The shares of the errors that do not cancel, and that of the gain which is in doubt.
   doc/advice.md has how often the range holds. */
static const double unshared_alike = 0.4, unshared_unlike = 0.6, doubted_gain = 0.25;
static const double whole_change = 1.25;
/* A greater one says that the chip is not known, and its speed acts on both times alike. */
static const double most_tolerance = 0.35;

static bool bound_by_data_p(const pm_subject *subject) {
  return pm_transfer_time(subject) > subject->timing.by_level[0];
}

static double doubt(double unshared, double before, double after, double speedup) {
  return exp(hypot(unshared * hypot(log(before), log(after)), doubted_gain * log(speedup)));
}

void pm_speedup_range(const pm_subject *subject, const pm_proposal *proposal, bool felt,
                      double range[2]) {
  double speedup = proposal->speedup;
  double least = proposal->least > 0 ? fmin(proposal->least, speedup) : speedup;
  if (!subject->timed) { /* it is about a whole nest */
    range[0] = least;
    range[1] = fmax(speedup, proposal->most);
    return;
  }
  pm_loop_kind old = pm_loop_kind_of(subject->prediction), new = PM_LOOP_KINDS;
  bool meets_cache = false;
  if (proposal->after) {
    pm_subject changed = pm_subject_after(subject->arena, subject, proposal->after);
    new = pm_loop_kind_of(changed.prediction);
    meets_cache = new == PM_KIND_CACHE && !bound_by_data_p(subject) && bound_by_data_p(&changed);
  }
  double tolerance =
      fmin(subject->machine->tolerance, old == new ? PM_CALIBRATED_TOLERANCE : most_tolerance);
  pm_factors before = pm_factors_of_kind(old, tolerance);
  pm_factors after = pm_factors_of_kind(new < PM_LOOP_KINDS ? new : PM_KIND_CORE, tolerance);
  double unshared = meets_cache ? 1 : old == new ? unshared_alike : unshared_unlike;
  unshared *= felt ? sqrt(fmin(1, fabs(log(speedup)) / log(whole_change))) : 1;
  range[0] = least / doubt(unshared, before.least, after.most, least);
  range[1] = speedup * doubt(unshared, before.most, after.least, speedup);
}
