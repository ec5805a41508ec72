/* Advice for a team is about all within its shared loop, and is given once: at the innermost loop
   that takes the most time there. */
#include "advice/teams/team.h"

#include <string.h>

static double wall_cycles(const pm_machine *machine, const pm_timing *timing) {
  return timing->by_level[pm_cache_count(machine)];
}

bool pm_team_of(const pm_subject *subject, pm_team *team) {
  const pm_timed_loop *loops = subject->timed->loops;
  int shared = pm_shared_loop(subject->workload, subject->loop);
  if (shared < 0 || !(subject->workload->cores > 1) || !(loops[shared].iterations > 0))
    return false;
  *team = (pm_team){(uint32_t)shared,
                    subject->analysis->loops[shared].end,
                    &subject->nest->loops.at[shared],
                    subject->workload->cores,
                    pm_shared_trips(subject->workload, (uint32_t)shared),
                    &loops[shared].timing,
                    wall_cycles(subject->machine, &loops[shared].timing)};
  uint32_t longest = team->shared;
  double most = -1;
  for (uint32_t loop = team->shared; loop < team->end; loop++) {
    const pm_timed_loop *own = &loops[loop];
    double cycles = own->iterations * wall_cycles(subject->machine, &own->timing);
    if (own->code.core.unknown_callee || own->code.core.inline_asm)
      return false;
    if (own->code.main && (!own->has_inner || pm_only_retries_within_p(subject->nest, loop)) &&
        !pm_retry_loop_p(subject->nest, loop) && cycles > most) {
      longest = loop;
      most = cycles;
    }
  }
  return longest == subject->loop && team->cycles > 0 && team->trips >= 1 &&
         !(team->facts->flags & PM_LOOP_SEQUENTIAL) && team->facts->directive &&
         !strstr(team->facts->directive, "taskloop");
}

double pm_team_cycles(const pm_team *team, const pm_variant *variant) {
  pm_arena scratch = pm_arena_scratch(variant->arena);
  pm_timed_nest timed =
      pm_time_nest(&scratch, &variant->function, variant->machine, &variant->workload, false);
  double cycles = wall_cycles(variant->machine, &timed.loops[team->shared].timing);
  pm_arena_release(&scratch);
  return cycles;
}

double pm_team_saving(const pm_subject *subject, const pm_team *team, const pm_variant *after) {
  const pm_timed_loop *loops = subject->timed->loops;
  double before = pm_variant_cycles(pm_vary(subject->arena, subject->timed, after->loop));
  return (before - pm_variant_cycles(after)) * loops[after->loop].iterations /
         loops[team->shared].iterations;
}

pm_node *pm_edit_nodes(pm_variant *variant) {
  pm_nest *nest = pm_duplicate(variant->arena, variant->workload.nest, 1, sizeof *nest);
  variant->workload = pm_renested(&variant->workload, nest);
  return nest->nodes.at = PM_DUPLICATE(variant->arena, nest->nodes.at, nest->nodes.count);
}

bool pm_whole_region_p(const pm_subject *subject, const pm_team *team) {
  for (int at = (int)team->shared; (at = subject->analysis->loops[at].parent) >= 0;)
    if (!(subject->nest->loops.at[at].flags & PM_LOOP_SYNTHETIC))
      return false;
  for (uint32_t loop = team->end; loop < subject->nest->loops.count; loop++)
    if (!(subject->nest->loops.at[loop].flags & PM_LOOP_SYNTHETIC))
      return false;
  return subject->nest->launch_line && subject->request->studies->function->nests.count == 1 &&
         pm_starts_with(team->facts->directive, "omp parallel");
}
