/* interchange-loops: makes the loop along which the fewest lines are crossed the innermost, and
   gives it the code that it would then have.

   In c[i][j] += a[i][k] * b[k][j] with k innermost, each iteration needs 8 bytes of a and a line
   of 64 of b, and waits for the sum before it.  With j innermost, it needs 8 bytes each of b and c,
   and the loop is vectorised.

   A loop that is further out either changes places with the innermost, or moves inside all the
   others, whichever is faster.  Statements beside the innermost loop are priced as inwards.c says;
   what needs more than that is left to distribute-loops. */
#include "advice/kinds/inwards.h"

static uint32_t best_partner(const pm_subject *subject, const pm_band *band) {
  const pm_loop_info *loops = subject->analysis->loops;
  uint32_t best = subject->loop;
  double least = pm_bytes_along(subject, best, best);
  for (uint32_t i = 1; i < band->count; i++) {
    uint32_t loop = band->loops[i];
    if (loops[loop].end - loop != i + 1 || !pm_untouched_p(subject, loop, subject->loop + 1))
      break;
    double bytes = pm_bytes_along(subject, subject->loop, loop);
    if (bytes > 0 && bytes < least && subject->shape->trips[loops[loop].level] > 1) {
      best = loop;
      least = bytes;
    }
  }
  return best;
}

static void price_swap(const pm_subject *subject, uint32_t partner, bool checks, pm_proposal *out) {
  pm_variant *variant = pm_vary_upright(subject->arena, subject, partner, subject->loop);
  pm_loop *loops = pm_edit_loops(variant);
  loops[subject->loop].runs_as = partner + 1;
  loops[partner].runs_as = subject->loop + 1;
  for (uint32_t loop = partner; loop < subject->loop; loop++) {
    loops[loop].jam = 0;
    pm_absorb_accesses(variant, loop);
  }
  if (!pm_run_along(subject, variant, partner, checks))
    return;
  double before = pm_cycles_to_beat(subject, partner, subject->loop);
  double stalls = pm_stalls_left(subject, variant);
  out->speedup = before / (pm_variant_cycles(variant) + stalls);
  out->least = before / (pm_cycles_at_worst(variant) + stalls);
  out->after = variant;
}

static void propose_swap(const pm_subject *subject, const pm_band *band, uint32_t partner,
                         bool splits, pm_proposal *out) {
  pm_dependences *tests = pm_subject_dependences(subject);
  pm_legality legality = pm_may_reorder(tests, partner, subject->loop, PM_SWAP_ENDS);
  if (!legality.legal)
    return;
  pm_distribution plan = {0};
  if (splits) {
    plan = pm_may_distribute(tests, partner, 0);
    plan.legality = legality;
    pm_price_inwards(subject, partner, &plan, out);
  } else {
    price_swap(subject, partner, legality.conditions.overlaps.count, out);
  }
  pm_state_legality(subject, &legality, out);
  out->action =
      pm_format(subject->arena, "interchange this loop with %s%s%s%s",
                pm_loop_words(subject, partner), pm_bounds_words(band, partner),
                splits ? ", moving the statements between them to loops of their own" : "",
                pm_array_words(subject, partner, &plan));
}

static void propose_move(const pm_subject *subject, uint32_t partner, pm_proposal *out) {
  pm_distribution plan = pm_may_distribute(pm_subject_dependences(subject), partner, 0);
  pm_proposal move = {0};
  if (!plan.legality.legal || plan.expanded.count)
    return;
  pm_price_inwards(subject, partner, &plan, &move);
  if (!(move.speedup > PM_LEAST_SPEEDUP * out->speedup))
    return;
  *out = move;
  pm_state_legality(subject, &plan.legality, out);
  out->action =
      pm_format(subject->arena, "move %s inside this loop%s", pm_loop_words(subject, partner),
                plan.triangular ? ", adapting the bounds" : "");
}

void pm_propose_interchange(const pm_subject *subject, pm_proposal *out) {
  if (!pm_leaf_p(subject) || !pm_crosses_lines_p(subject))
    return;
  pm_band band = pm_band_in(pm_values_of(subject->arena, subject->analysis), subject->loop);
  uint32_t partner = best_partner(subject, &band);
  if (partner == subject->loop)
    return;
  bool splits = pm_work_beside(subject, partner) > 0, far = partner + 1 < subject->loop;
  if (!splits || !far)
    propose_swap(subject, &band, partner, splits, out);
  if (!splits && (far || !out->action))
    propose_move(subject, partner, out);
}
