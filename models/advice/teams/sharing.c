/* pad-shared-lines: threads that each write their own element of one line take turns at it
   (cpu/teams.c).  With a line for each, the loop has the same instructions and no such wait.  Two
   threads whose updates take 25 cycles in turn, in a loop of 2 cycles, become 25 times as fast.

   Only the places of the elements change, and so no result does.

   Limit: a core may hide much of the wait for an integer, so then only the root of the speedup is
   taken as sure. */
#include "advice/teams/team.h"

#include "base/arrays.h"

#include <math.h>

void pm_propose_line_padding(const pm_subject *subject, pm_proposal *out) {
  pm_team team;
  if (!pm_team_of(subject, &team) || !(team.timing->penalties[PM_PENALTY_SHARING] > 0))
    return;
  pm_variant *variant = pm_unchanged(subject);
  pm_node *nodes = pm_edit_nodes(variant);
  pm_strings arrays = {0};
  bool integers = true;
  for (uint32_t loop = team.shared; loop < team.end; loop++)
    PM_EACH(each, pm_shape_of(&subject->workload->shapes, loop)->accesses)
      if (pm_line_sharers(subject->machine, subject->workload, each->access) > 1) {
        pm_add_array_name(subject->arena, &arrays, each->access->array);
        integers &= pm_integral_p(&nodes[each->access->node]);
        nodes[each->access->node].a = 0; /* which goes by no thread's number */
      }
  if (!arrays.count)
    return;
  out->speedup = team.cycles / pm_team_cycles(&team, variant);
  out->least = integers ? sqrt(out->speedup) : 0;
  out->covers = team.shared + 1;
  out->after = variant;
  out->action = pm_format(
      subject->arena, "put the threads' elements of %s %.0f bytes apart, or work on a local copy",
      pm_name_list(subject->arena, &arrays), 2 * subject->machine->line_bytes);
}
