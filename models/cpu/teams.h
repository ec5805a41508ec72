/* What OpenMP adds to the time of a loop. */
#ifndef PM_CPU_TEAMS_H
#define PM_CPU_TEAMS_H

#include "cpu/ecm.h"

/* Returns the costs for an iteration of the machine loop of LOOP, which has CODE; none unless a
   directive shares it or a loop around it among threads. */
pm_team_costs pm_team_costs_of(pm_arena *arena, const pm_machine *machine,
                               const pm_workload *workload, uint32_t loop, const pm_code *code);

/* Returns the outermost loop, of LOOP and those around it, that a directive shares; or -1. */
int pm_shared_loop(const pm_workload *workload, uint32_t loop);
/* Returns the iterations that the team has to share in one entry to that. */
double pm_shared_trips(const pm_workload *workload, uint32_t shared);
/* Returns the threads whose own elements lie in the line that ACCESS writes; 0 if it writes none.
 */
double pm_line_sharers(const pm_machine *machine, const pm_workload *workload,
                       const pm_access *access);

/* Whether LOOP only repeats an atomic update until no other thread has come between. */
bool pm_retry_loop_p(const pm_nest *nest, uint32_t loop);
/* Whether LOOP has inner loops, and all are such. */
bool pm_only_retries_within_p(const pm_nest *nest, uint32_t loop);

#endif
