/* Where gfortran cannot tell that the two sides of an array assignment are independent, it fills a
   temporary and then copies that.  If the right side does not read the target, a DO loop needs
   neither.  If it does, as in

       a(2:n-1) = (a(1:n-2) + a(3:n)) / 2

   the temporary can become the new a, at the price of copying the elements that are left alone. */
#include "advice/pages/scratch.h"

#include "ir/calls.h"

/* A second array is not worth having for a smaller section of the first. */
static const double least_assigned_share = 0.9;

static const pm_visit *visit_of(const pm_action *action, uint32_t object) {
  PM_EACH(visit, action->visits)
    if (visit->object == object)
      return visit;
  return NULL;
}

static double seconds_within(const pm_timer *timer, const pm_action *action) {
  double seconds = pm_action_runs(timer, action) * pm_action_seconds(timer, action);
  for (const pm_action *inner = action->within; inner; inner = inner->next)
    seconds += seconds_within(timer, inner);
  return seconds;
}

/* Whether ACTION, of SKELETON, belongs to the statement MADE of the source and only moves data. */
static bool copies_p(const pm_skeleton *skeleton, const pm_statement *made,
                     const pm_action *action) {
  const pm_statement *all = skeleton->statements.at;
  if (action->kind == PM_ACTION_LIBRARY)
    return pm_library_traits(action->library->name) & PM_CALL_COPIES &&
           all[action->index].line == made->line;
  const pm_cycle *cycle = &skeleton->cycles.at[action->index];
  if (cycle->scope != made->scope || cycle->line != made->line)
    return false;
  for (uint32_t i = skeleton->blocks.at[cycle->first].first;
       i < skeleton->blocks.at[cycle->end - 1].end; i++)
    if (all[i].op == PM_OP_CALL || (all[i].op == PM_OP_STORE && all[all[i].b].op != PM_OP_LOAD))
      return false;
  return true;
}

pm_copy_back pm_copy_back_of(const pm_timer *timer, const pm_scratch_block *block) {
  uint32_t temporary = block->made->library->object;
  const pm_action *users[2];
  uint32_t count = 0;
  if (!block->function)
    return (pm_copy_back){0};
  for (const pm_action *at = block->made->next; at != block->freed; at = at->next) {
    /* A routine in between gets it as a packed argument. */
    if (!at || at->kind == PM_ACTION_CALL || (visit_of(at, temporary) && count == 2))
      return (pm_copy_back){0};
    if (visit_of(at, temporary))
      users[count++] = at;
  }
  const pm_skeleton *skeleton = &block->function->skeleton;
  const pm_statement *made = &skeleton->statements.at[block->made->index];
  if (count < 2 || users[0]->kind != PM_ACTION_LOOP || visit_of(users[0], temporary)->reads ||
      skeleton->cycles.at[users[0]->index].line != made->line ||
      users[1]->kind == PM_ACTION_REPEAT || !copies_p(skeleton, made, users[1]))
    return (pm_copy_back){0};
  PM_EACH(visit, users[1]->visits) {
    if (!visit->writes || !visit->object || visit->object == temporary)
      continue;
    bool overlaps = visit_of(users[0], visit->object) || visit_of(users[0], 0);
    double share = overlaps ? visit->bytes / timer->trace->objects.at[visit->object].bytes : 1;
    if (share >= least_assigned_share)
      return (pm_copy_back){visit->object, overlaps,
                            seconds_within(timer, users[1]) * (2 - 1 / share)};
  }
  return (pm_copy_back){0};
}
