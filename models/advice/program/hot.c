/* Finds the hot loops of a run, and where each stands.

   A loop is as hot as the time in which no machine loop runs inside it.  So one that calls a
   function for each particle has that function's time, and a time loop has next to none. */
#include "advice/program/stakes.h"

#include "ir/copy.h"

enum { MAX_HOT_LOOPS = 20 };

/* Adds the own time of NODE and of all below it to the SECONDS of the innermost machine loop around
   it, which is HOLDER or none (-1). */
static void add_seconds(const pm_program_time *time, const pm_tree_node *node, int holder,
                        double *seconds) {
  if (node->kind == PM_TREE_LOOP && (holder < 0 || pm_has_own_code_p(&time->loops.at[node->index])))
    holder = (int)node->index;
  if (holder >= 0)
    seconds[holder] += node->own_seconds;
  PM_EACH(child, node->children)
    add_seconds(time, child, holder, seconds);
}

/* Returns where LOOP stands as it runs for the longest. */
static pm_standing standing_of(pm_arena *arena, const pm_stakes *stakes, uint32_t loop) {
  const pm_stake *greatest = NULL;
  PM_EACH(stake, stakes->all)
    if (stake->subject && stake->source == loop &&
        (!greatest || stake->seconds > greatest->seconds))
      greatest = stake;
  if (greatest) {
    pm_standing_loop own = pm_standing_loop_of(arena, greatest->subject);
    return pm_standing_of(&own, greatest->subject->prediction);
  }
  const pm_loop_copy *longest = NULL;
  PM_EACH(copy, stakes->time->loops.at[loop].copies)
    longest = !longest || copy->seconds > longest->seconds ? copy : longest;
  return longest ? pm_standing_of_copy(arena, stakes, longest) : (pm_standing){0};
}

static int by_seconds(const void *a, const void *b) {
  const pm_hot_loop *left = a;
  const pm_hot_loop *right = b;
  int order = PM_ORDER(right->seconds, left->seconds);
  return order ? order : PM_ORDER(left->loop, right->loop);
}

pm_hot_loops pm_hot_loops_of(pm_arena *arena, const pm_stakes *stakes, const bool *advised) {
  const pm_program_time *time = stakes->time;
  double *seconds = PM_NEW(stakes->timer->arena, double, time->loops.count);
  pm_hot_loops all = {0};
  add_seconds(time, &time->tree, -1, seconds);
  for (uint32_t loop = 0; loop < time->loops.count; loop++)
    if (seconds[loop] >= PM_HOT_SHARE * time->assumed_seconds)
      *PM_PUSH(arena, all) = (pm_hot_loop){loop, seconds[loop], .advised = advised[loop]};
  PM_SORT(all, by_seconds);
  all.count = all.count < MAX_HOT_LOOPS ? all.count : MAX_HOT_LOOPS;
  PM_EACH(hot, all) {
    hot->standing = standing_of(arena, stakes, hot->loop);
    /* A change to a loop within it may have reached it. */
    hot->standing.untried = hot->advised ? NULL : hot->standing.untried;
  }
  return all;
}
