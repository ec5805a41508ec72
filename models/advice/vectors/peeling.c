/* At -O3 GCC unrolls a loop of up to 16 iterations, known when it compiles, unless that makes more
   than 200 statements or copies a call.  The loop around is then innermost, and may be vectorised.
   In a stencil

       for (i = 2; i < n - 2; i++)
         for (k = -2; k <= 2; k++) out[i] += w[k + 2] * in[i + k];

   five passes and an entry to the inner loop become five products and sums.

   Limit: nothing is foreseen if the loop around has another inner loop that stays. */
#include "advice/vectors/peeling.h"

#include <math.h>

/* GCC expects a third of the statements to vanish.  An access is taken to be two. */
enum { MOST_TRIPS = 16, MOST_STATEMENTS = 300 };

static bool calls_p(const pm_subject *subject, uint32_t loop) {
  PM_EACH_NODE(ref, subject->nest->loops.at[loop])
    if (subject->nest->nodes.at[ref].op == PM_OP_CALL)
      return true;
  return false;
}

static double unrolled_size(const pm_subject *subject, uint32_t loop);

/* Returns the statements of an iteration of LOOP once its inner loops are unrolled; infinity if one
   of them stays, or has a branch that is missed. */
static double body_size(const pm_subject *subject, uint32_t loop) {
  const pm_loop_info *loops = subject->analysis->loops;
  double size = 2.0 * loops[loop].accesses.count;
  PM_EACH(flops, subject->nest->loops.at[loop].flops)
    size += flops->count;
  for (uint32_t inner = loop + 1; inner < loops[loop].end; inner = loops[inner].end)
    size += unrolled_size(subject, inner);
  return subject->timed->loops[loop].code.missed.likely > 0 ? INFINITY : size;
}

static double unrolled_size(const pm_subject *subject, uint32_t loop) {
  double trips = pm_number_of(subject->analysis->loops[loop].trips);
  double size = trips <= MOST_TRIPS ? trips * body_size(subject, loop) : INFINITY;
  return size <= MOST_STATEMENTS && !calls_p(subject, loop) ? size : INFINITY;
}

/* Returns the loop that would be innermost, or -1. */
static int carrier_of(const pm_subject *subject) {
  int loop = (int)subject->loop;
  while (loop >= 0 && isfinite(unrolled_size(subject, (uint32_t)loop)))
    loop = subject->analysis->loops[loop].parent;
  return loop >= 0 && loop != (int)subject->loop && subject->timed->loops[loop].code.main &&
                 isfinite(body_size(subject, (uint32_t)loop))
             ? loop
             : -1;
}

double pm_peel(const pm_subject *subject, pm_subject *outer) {
  int carrier = carrier_of(subject);
  if (carrier < 0)
    return 0;
  *outer = *subject;
  outer->loop = (uint32_t)carrier;
  pm_variant *variant = pm_unchanged(outer);
  pm_loop *loops = pm_edit_loops(variant);
  for (uint32_t inner = outer->loop + 1; inner < subject->analysis->loops[carrier].end; inner++) {
    loops[inner].versions.count = 0;
    loops[inner].transforms = PM_FULLY_UNROLLED;
  }
  /* What hinders it now is only that the vectoriser has not been at it. */
  loops[carrier].refusal.words = NULL;
  loops[carrier].transforms = variant->code.transforms = 0;
  variant->function.options.vectoriser = PM_VECTORISES_NOTHING;
  pm_recipe recipe = pm_recipe_as_compiled(subject);
  recipe.vectorised = false;
  recipe.selects = true;
  recipe.reloads = !subject->nest->fortran && !subject->unaliased &&
                   pm_overlaps_within(pm_subject_dependences(subject), outer->loop).overlaps.count;
  if (!pm_recode(variant, &recipe))
    return 0;
  *outer = pm_subject_after(subject->arena, outer, variant);
  return subject->timed->loops[carrier].timing.by_level[pm_cache_count(subject->machine)] /
         outer->cycles;
}
