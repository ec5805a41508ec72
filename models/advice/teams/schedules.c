/* change-schedule: times the shared loop under other schedules (cpu/teams.c).

   Iterations that all do the same work get schedule(static).  Where the work follows from the
   counter, as in a triangle, the threads take small chunks in turn; two threads then need 1/2 of
   the serial time in place of 3/4.  Where it depends on data, the schedule stays dynamic, with the
   smallest chunk that comes near the best.  Chunks of C leave the last thread behind by up to
   (T - 1) C of the iterations, and that is added.

   A dynamic schedule may give any iteration to any thread, so all others keep its result.  A static
   one is changed only if the iterations are proved independent.

   Limit: the facts do not tell schedule(runtime) from schedule(dynamic). */
#include "advice/teams/team.h"

#include "base/arrays.h"
#include "base/number.h"

#include <math.h>

enum { CHUNKS_OF_A_THREAD = 16, MOST_CHUNK = 4096 };
/* Twice the chunk has to gain this much more. */
static const double worth_doubling = 1.03;

typedef enum spread { EVEN, BY_COUNTER, BY_DATA } spread;

static spread spread_of(const pm_subject *subject, const pm_team *team) {
  spread found = EVEN;
  for (uint32_t loop = team->shared; loop < team->end; loop++) {
    const pm_loop_info *info = &subject->analysis->loops[loop];
    const pm_core_time *core = &subject->timed->loops[loop].code.core;
    if (pm_retry_loop_p(subject->nest, loop))
      continue;
    bool inner = loop != team->shared;
    if (pm_guesses_branches_p(subject->workload, loop, core) ||
        (inner && (!info->trips || info->trips->irregular || info->early_exit ||
                   subject->nest->loops.at[loop].guard)))
      return BY_DATA;
    if (inner && info->trips->varies & pm_own_levels(&subject->analysis->loops[team->shared]))
      found = BY_COUNTER;
  }
  return found;
}

/* Returns the subject with chunks of CHUNK, or with none for 0, and sets *CYCLES. */
static pm_variant *scheduled(const pm_subject *subject, const pm_team *team, bool dynamic,
                             uint32_t chunk, double *cycles) {
  pm_variant *variant = pm_unchanged(subject);
  pm_loop *facts = &pm_edit_loops(variant)[team->shared];
  facts->flags &= ~(uint32_t)(PM_LOOP_DYNAMIC | PM_LOOP_GUIDED);
  facts->flags |= dynamic ? PM_LOOP_DYNAMIC : 0;
  facts->chunk = chunk;
  *cycles = pm_team_cycles(team, variant) * (1 + (team->threads - 1) * chunk / team->trips);
  return variant;
}

static double largest_chunk(const pm_team *team) {
  return pm_min(MOST_CHUNK, team->trips / (CHUNKS_OF_A_THREAD * team->threads));
}

/* Returns the least chunk whose stores fill whole lines, so that the threads seldom meet in one. */
static uint32_t chunk_in_turn(const pm_subject *subject, const pm_team *team) {
  enum { LINES = 2 };
  uint32_t chunk = 1;
  while (chunk * sizeof(double) < LINES * subject->machine->line_bytes &&
         2 * chunk <= largest_chunk(team))
    chunk *= 2;
  return chunk;
}

static uint32_t dynamic_chunk(const pm_subject *subject, const pm_team *team) {
  uint32_t best = 0;
  double least = team->cycles, cycles;
  for (uint32_t chunk = 2 * (uint32_t)pm_max(1, pm_min(team->facts->chunk, MOST_CHUNK));
       chunk <= largest_chunk(team); chunk *= 2) {
    scheduled(subject, team, true, chunk, &cycles);
    if (cycles * worth_doubling > least)
      break;
    best = chunk;
    least = cycles;
  }
  return best;
}

void pm_propose_schedule(const pm_subject *subject, pm_proposal *out) {
  pm_team team;
  if (!pm_team_of(subject, &team) || team.facts->chunk == PM_UNKNOWN_CHUNK)
    return;
  double lost = (team.timing->penalties[PM_PENALTY_SCHEDULING] +
                 team.timing->penalties[PM_PENALTY_IMBALANCE]) /
                team.threads;
  if (team.cycles < PM_LEAST_SPEEDUP * (team.cycles - lost))
    return;
  bool dynamic = team.facts->flags & PM_LOOP_DYNAMIC;
  spread work = spread_of(subject, &team);
  uint32_t chunk = work == EVEN         ? 0
                   : work == BY_COUNTER ? chunk_in_turn(subject, &team)
                   : dynamic            ? dynamic_chunk(subject, &team)
                                        : 0;
  if ((work == BY_DATA && !chunk) || (!dynamic && chunk == team.facts->chunk) ||
      (!dynamic && !pm_parallelism_of(pm_subject_dependences(subject), team.shared)->parallel))
    return;
  double cycles;
  out->after = scheduled(subject, &team, work == BY_DATA, chunk, &cycles);
  out->speedup = team.cycles / cycles;
  out->covers = team.shared + 1;
  const char *loop = pm_loop_words(subject, team.shared);
  out->action =
      work == EVEN
          ? pm_format(subject->arena, "give %s schedule(static), as its iterations are alike", loop)
      : work == BY_COUNTER
          ? pm_format(subject->arena,
                      "give %s schedule(static, %u), as its work goes by the counter", loop, chunk)
          : pm_format(subject->arena, "give %s schedule(dynamic, %u), to ask for work less often",
                      loop, chunk);
  if (!dynamic && !pm_whole_region_p(subject, &team))
    pm_add_name(subject->arena, &out->conditions,
                "no other loop of the region counts on the same thread having the same iterations");
}
