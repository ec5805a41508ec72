/* distribute-loops: splits a loop that runs along the rows around the loops inside it, which walk
   across them, and makes it the innermost of each part.

       for j                                  for j  r[j] = 0
         r[j] = 0                             for i   for j  r[j] += q[i] * a[i][j]
         for i  r[j] += q[i] * a[i][j]        for i   for j  a[i][j] -= q[i] * r[j]
         for i  a[i][j] -= q[i] * r[j]

   Each loop around the subject is tried along which it would need fewer lines.  The speedup is that
   of all in that loop (kinds/inwards.c), and is told once, at the slowest walk.  What a plain
   interchange does is left to interchange-loops. */
#include "advice/kinds/inwards.h"

static bool slowest_walk_p(const pm_subject *subject, uint32_t top) {
  const pm_loop_info *loops = subject->analysis->loops;
  double own = pm_cycles_within(subject, subject->loop);
  for (uint32_t loop = top + 1; loop < loops[top].end; loop++) {
    double theirs = pm_cycles_within(subject, loop);
    if (loops[loop].end == loop + 1 && (theirs > own || (theirs == own && loop < subject->loop)) &&
        pm_walks_across_p(subject, loop, top))
      return false;
  }
  return true;
}

static bool mere_interchange_p(const pm_subject *subject, uint32_t top,
                               const pm_distribution *plan) {
  bool splits = pm_work_beside(subject, top) > 0;
  if (splits && subject->analysis->loops[top].end > top + 2)
    return false;
  return (!splits && !plan->expanded.count && !plan->kept) ||
         pm_may_reorder(pm_subject_dependences(subject), top, subject->loop, PM_SWAP_ENDS).legal;
}

static const char *counter_of(const pm_subject *subject, uint32_t loop) {
  return pm_counter_name(pm_subject_dependences(subject), loop,
                         subject->analysis->loops[loop].level);
}

/* Adds the counters from TOP inwards as they will be nested, if all have names. */
static void add_order(const pm_subject *subject, uint32_t top, pm_text *text) {
  const char *order = counter_of(subject, top);
  for (uint32_t loop = subject->loop; order && loop > top;
       loop = (uint32_t)subject->analysis->loops[loop].parent)
    order = counter_of(subject, loop)
                ? pm_format(subject->arena, "%s, %s", counter_of(subject, loop), order)
                : NULL;
  if (order)
    pm_text_format(text, " (here in the order %s)", order);
}

/* Adds the loops that TOP is moved into. */
static void add_parts(const pm_subject *subject, uint32_t top, const pm_distribution *plan,
                      pm_text *text) {
  pm_strings parts = {0};
  for (uint32_t loop = top + 1; loop < subject->analysis->loops[top].end; loop++)
    if (!pm_kept_with_p(subject->nest, plan, pm_spine_of(subject, top),
                        subject->nest->loops.at[loop].first))
      *PM_PUSH(subject->arena, parts) = pm_loop_words(subject, loop);
  pm_text_add(text, pm_name_list(subject->arena, &parts));
}

static void add_kept(const pm_subject *subject, uint32_t top, const pm_distribution *plan,
                     pm_text *text) {
  uint32_t spine = pm_spine_of(subject, top);
  const char *outer = counter_of(subject, top), *inner = counter_of(subject, spine);
  const char *words = pm_loop_words(subject, spine);
  bool before = plan->kept == PM_KEEPS_BEFORE;
  pm_text_format(text, "; but %s%s%sdo what stands %s %s within it, for each %s %s %s%s",
                 plan->reversed ? "run " : "", plan->reversed ? words : "",
                 plan->reversed ? " backwards, and " : "", before ? "before" : "after",
                 plan->reversed ? "it" : words, outer ? outer : "outer iteration",
                 before ? "just before its first" : "as soon as its last",
                 inner ? inner : "inner one", before ? "" : " is done");
}

static const char *action_of(const pm_subject *subject, uint32_t top, const pm_distribution *plan) {
  pm_text text = {.arena = subject->arena};
  pm_text_format(&text, "split %s around ", pm_loop_words(subject, top));
  add_parts(subject, top, plan, &text);
  pm_text_format(&text, "%s, and make it the innermost loop of each part",
                 pm_array_words(subject, top, plan));
  add_order(subject, top, &text);
  pm_text_add(&text, plan->triangular ? ", adapting the bounds" : "");
  if (plan->kept)
    add_kept(subject, top, plan, &text);
  return text.bytes;
}

static void propose(const pm_subject *subject, uint32_t top, pm_proposal *out) {
  pm_distribution plan =
      pm_may_distribute(pm_subject_dependences(subject), top, pm_spine_of(subject, top));
  pm_proposal own = {0};
  if (!plan.legality.legal || mere_interchange_p(subject, top, &plan))
    return;
  pm_price_inwards(subject, top, &plan, &own);
  /* They cover different loops, so the cycles that are saved decide. */
  if (!(own.speedup > (subject->committed ? 0 : PM_LEAST_SPEEDUP)) ||
      (out->action && pm_cycles_within(subject, top) * (1 - 1 / own.speedup) <=
                          pm_cycles_within(subject, out->covers - 1) * (1 - 1 / out->speedup)))
    return;
  *out = own;
  out->action = action_of(subject, top, &plan);
  out->scope = "for all of it";
  pm_state_legality(subject, &plan.legality, out);
}

void pm_propose_distribution(const pm_subject *subject, pm_proposal *out) {
  const pm_loop_info *loops = subject->analysis->loops;
  if (!pm_leaf_p(subject) || !pm_crosses_lines_p(subject))
    return;
  for (int top = loops[subject->loop].parent;
       top >= 0 && pm_untouched_p(subject, (uint32_t)top, loops[top].end); top = loops[top].parent)
    if (subject->shape->trips[loops[top].level] > 1 &&
        pm_walks_across_p(subject, subject->loop, (uint32_t)top) &&
        slowest_walk_p(subject, (uint32_t)top))
      propose(subject, (uint32_t)top, out);
}
