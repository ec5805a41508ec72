/* serial-region: a team takes M cycles to start and end.  If an iteration takes s on one thread and
   p in the team, that pays only from M / (s - p) iterations on.  With M = 2000, s = 1 and p = 0.5,
   those are 4000, and a loop of 200 is (2000 + 100) / 200 = 10.5 times as fast without the team.

   One thread is a team that the directive allows, so the result stays.  An `if` clause still makes
   a team of one, which costs GCC's library much of M; it is named where it gains.

   Limit: the neighbouring loops may leave the data in the caches of other cores. */
#include "advice/teams/team.h"

#include "base/arrays.h"
#include "base/number.h"

#include <math.h>

/* Returns the cycles for an iteration to fetch its data from other cores, and to give it back. */
static double moving_cycles(const pm_subject *subject, const pm_team *team) {
  const pm_machine *machine = subject->machine;
  const pm_timed_loop *loops = subject->timed->loops;
  double bytes = 0;
  for (uint32_t loop = team->shared; loop < team->end; loop++)
    PM_EACH(each, pm_shape_of(&subject->workload->shapes, loop)->accesses)
      if (each->strides[subject->analysis->loops[team->shared].level] != 0)
        bytes += each->weight * each->access->bytes * loops[loop].iterations;
  return 2 * (1 - 1 / team->threads) * bytes / loops[team->shared].iterations /
         pm_bytes_per_cycle(machine, machine->caches[pm_cache_count(machine) - 1].load);
}

void pm_propose_serial_region(const pm_subject *subject, pm_proposal *out) {
  pm_team team;
  if (subject->prediction->assumptions & (PM_ASSUMES_LARGE | PM_ASSUMES_TRIP_COUNT) ||
      !pm_team_of(subject, &team) || !pm_whole_region_p(subject, &team))
    return;
  double meeting = team.timing->penalties[PM_PENALTY_FORK_JOIN] / team.threads;
  double shared = team.cycles - meeting;
  if (team.cycles < PM_LEAST_SPEEDUP * shared)
    return;
  pm_variant *variant = pm_unchanged(subject);
  pm_loop *loops = pm_edit_loops(variant);
  for (uint32_t loop = 0; loop < team.end; loop++)
    loops[loop].flags &= ~(uint32_t)(PM_LOOP_PARALLEL | PM_LOOP_DYNAMIC | PM_LOOP_GUIDED);
  variant->workload.cores = 1;
  double serial = pm_team_cycles(&team, variant);
  /* If the team is slower at any size, that has another cause. */
  if (!(serial > shared))
    return;
  out->speedup = team.cycles / serial;
  out->least = team.cycles / (serial + moving_cycles(subject, &team));
  out->covers = team.shared + 1;
  out->after = variant;
  double alone = pm_fork_join_cycles(subject->machine, 1) / team.trips;
  double with_clause = team.cycles / (serial + alone);
  const char *clause =
      with_clause < PM_LEAST_SPEEDUP
          ? "an if clause does not help, as a team of one costs as much"
          : pm_format(
                subject->arena, "an if clause for %.0f or more gives only %sx",
                ceil(pm_round_digits(team.trips * (meeting - alone) / (serial - shared), 2, ceil)),
                pm_show_number(subject->arena, pm_round_digits(with_clause, 2, round)));
  out->action = pm_format(
      subject->arena, "run %s without its directive while it has fewer than %.0f iterations (%s)",
      pm_loop_words(subject, team.shared),
      ceil(pm_round_digits(team.trips * meeting / (serial - shared), 2, ceil)), clause);
  pm_add_name(subject->arena, &out->conditions, "no variable that is private in it is read later");
}
