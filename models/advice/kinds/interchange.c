/* interchange-loops: swaps the innermost loop with the one along which the fewest lines are
   crossed, and gives it the code that it would then have.

   In c[i][j] += a[i][k] * b[k][j] with k innermost, each iteration needs 8 bytes of a and a line
   of 64 of b, and waits for the sum before it.  With j innermost, it needs 8 bytes each of b and c,
   and the loop is vectorised.

   The accesses of the loop around go into the new inner loop, so a sum that was kept in a variable
   is then kept in the array that it was stored to. */
#include "advice/kinds/band.h"
#include "advice/change/recode.h"

#include "base/number.h"

#include <math.h>

/* Returns the bytes of new lines that an iteration along LEVEL needs, if nothing is kept. */
static double bytes_along(const pm_subject *subject, const pm_shape *shape, uint32_t level) {
  double bytes = 0;
  PM_EACH(access, shape->accesses)
    bytes += pm_min(fabs(access->strides[level]), subject->machine->line_bytes);
  return bytes;
}

/* Whether GCC has left the order of the loops from TOP alone, and none is shared among threads. */
static bool untouched_p(const pm_subject *subject, uint32_t top) {
  for (uint32_t loop = top; loop <= subject->loop; loop++) {
    const pm_loop *facts = &subject->nest->loops.at[loop];
    if (facts->runs_as || facts->flags & PM_LOOP_PARALLEL || facts->transforms & PM_FULLY_UNROLLED)
      return false;
  }
  return true;
}

static uint32_t best_partner(const pm_subject *subject, const pm_band *band,
                             const pm_shape *shape) {
  const pm_loop_info *loops = subject->analysis->loops;
  uint32_t best = subject->loop;
  double least = bytes_along(subject, shape, subject->level);
  for (uint32_t i = 1; i < band->count && untouched_p(subject, band->loops[i]); i++) {
    uint32_t loop = band->loops[i];
    if (loops[loop].end - loop != i + 1) /* it has other inner loops */
      break;
    double bytes = bytes_along(subject, shape, loops[loop].level);
    if (bytes > 0 && bytes < least && subject->shape->trips[loops[loop].level] > 1) {
      best = loop;
      least = bytes;
    }
  }
  return best;
}

void pm_propose_interchange(const pm_subject *subject, pm_proposal *out) {
  pm_band band = pm_band_in(pm_values_of(subject->arena, subject->analysis), subject->loop);
  if (!pm_leaf_p(subject) || band.count < 2)
    return;
  pm_variant *variant = pm_vary_band(subject->arena, subject, &band);
  uint32_t partner = best_partner(subject, &band, variant->shapes[subject->loop]);
  const char *bounds = pm_bounds_words(&band, partner);
  bool splits = pm_work_beside(subject, partner) > 0;
  if (partner == subject->loop || (splits && partner + 1 < subject->loop) ||
      !pm_may_reorder_p(subject, partner, PM_SWAP_ENDS, out))
    return;
  pm_loop *loops = pm_edit_loops(variant);
  loops[subject->loop].runs_as = partner + 1;
  loops[partner].runs_as = subject->loop + 1;
  for (uint32_t loop = partner; loop < subject->loop; loop++) {
    loops[loop].jam = 0;
    pm_absorb_accesses(variant, loop);
  }
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.vectorised = pm_would_vectorise_p(subject, variant, out->conditions.count > 0);
  recipe.reloads = false;
  if (!pm_recode(variant, &recipe)) {
    /* Code that works along the outer loop as well cannot serve the other order. */
    if (subject->nest->loops.at[subject->loop - 1].jam > 1)
      return;
    pm_enter_again(variant);
  }
  out->speedup = subject->cycles / pm_variant_cycles(variant);
  out->action = pm_format(
      subject->arena, "interchange this loop with %s%s%s", pm_loop_words(subject, partner), bounds,
      splits ? ", moving the statements between them to loops of their own" : "");
}
