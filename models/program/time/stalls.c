/* What recorded runs add to the cost of code that no loop model times: the branches that are
   missed, and the accesses that jump to a line which the caches lack.

   A missed branch costs the machine's penalty.  A missed line costs the latency of the level that
   has it, shared with as many other misses as the core's window holds, and at least that level's
   time for a scattered line.  With a miss in every 100 statements and a window of 400, four
   overlap.  A missed branch empties the window, and a list has one node under way at a time.

   Limit: other misses are taken not to depend on each other, unless a missed branch is between
   them. */
#include "program/time/timer.h"

#include "base/number.h"
#include "memory/accesses.h"

static double misses_of(const pm_machine *machine, const pm_locality *locality, uint32_t level) {
  return level < pm_cache_count(machine)
             ? pm_missed_share(locality, pm_edge_of(machine, level, 1).usable_bytes)
             : 0;
}

/* OVERLAP misses of each level are under way at once. */
static double stall_of(const pm_machine *machine, const pm_locality *locality,
                       const double *overlap) {
  double cycles =
      pm_random_page_misses(machine, locality).second * pm_cycles(machine, machine->tlb.walk_time);
  for (uint32_t level = 0; level < pm_cache_count(machine); level++) {
    bool last = level + 1 == pm_cache_count(machine);
    const pm_cache *next = &machine->caches[level + !last];
    double latency = pm_cycles(machine, last ? machine->memory_latency : next->latency) -
                     pm_cycles(machine, machine->caches[0].latency);
    cycles += (misses_of(machine, locality, level) - misses_of(machine, locality, level + 1)) *
              pm_max(latency / overlap[level],
                     pm_cycles(machine, last ? machine->memory_scattered : next->scattered));
  }
  return cycles;
}

/* The blocks of CYCLE, or those outside loops, are taken to run equally often. */
static void add_region(const pm_machine *machine, const pm_timed_function *function, int cycle,
                       double *stalls) {
  const pm_costed *code = &function->code;
  const pm_skeleton *skeleton = &code->linked->skeleton;
  const pm_observed *seen = function->observed;
  pm_localities localities = cycle < 0 ? seen->outside : seen->loops[cycle].localities;
  double statements = 0, missed = 0, overlap[PM_MAX_CACHES] = {0};
  for (uint32_t at = cycle < 0 ? 0 : skeleton->cycles.at[cycle].first;
       at < (cycle < 0 ? skeleton->blocks.count : skeleton->cycles.at[cycle].end); at++)
    if (code->linked->cycle_of[at] == cycle) {
      statements += skeleton->blocks.at[at].end - skeleton->blocks.at[at].first;
      missed += seen->mispredictions[at];
      stalls[at] += seen->mispredictions[at] * pm_cycles(machine, machine->misprediction);
    }
  double rounds = pm_min(machine->window / pm_max(1, statements), 1 / missed);
  rounds = cycle >= 0 && code->loops[cycle].walks_list ? pm_min(1, rounds) : rounds;
  for (uint32_t level = 0; level < pm_cache_count(machine); level++) {
    double misses = 0;
    PM_EACH(locality, localities)
      misses += misses_of(machine, locality, level);
    overlap[level] = pm_max(1, misses * rounds);
  }
  PM_EACH(locality, localities)
    stalls[code->block_of[locality->statement]] += stall_of(machine, locality, overlap);
}

void pm_add_stalls(pm_timer *timer, pm_timed_function *function) {
  const pm_linked *linked = function->code.linked;
  const pm_skeleton *skeleton = &linked->skeleton;
  pm_observed *seen = PM_NEW(timer->arena, pm_observed, 1);
  *seen = pm_observe(timer->arena, timer->trace->problem, skeleton, linked->stored->record.symbol);
  function->observed = seen;
  double *stalls = PM_NEW(timer->scratch, double, skeleton->blocks.count);
  for (int cycle = -1; cycle < (int)skeleton->cycles.count; cycle++)
    if (cycle < 0 || function->code.loops[cycle].costing == PM_BY_STATEMENTS)
      add_region(timer->machine, function, cycle, stalls);
  /* The time of a block goes to the functions of its statements. */
  for (uint32_t at = 0; at < skeleton->blocks.count; at++) {
    const pm_basic_block *block = &skeleton->blocks.at[at];
    function->code.block_cycles[at] += stalls[at];
    for (uint32_t i = block->first; i < block->end; i++)
      function->code.statement_cycles[i] += stalls[at] / (block->end - block->first);
  }
}
