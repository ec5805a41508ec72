/* GCC's OpenMP library makes its threads one after another at the first parallel region, and keeps
   them.  At a barrier each of them counts down one shared word, so the time grows with their
   number.  A region has two barriers: one lets the threads go, and one collects them.

       start     = process_start + (threads - 1) * thread_start
       barrier   = barrier + (threads - 2) * barrier_growth, and nothing for one thread
       fork/join = region + 2 * barrier

   With a region of 800 cycles, a barrier of 600 and a growth of 100, eight threads take 1200 cycles
   to meet, and 3200 to fork and join.

   The threads are taken to spin while they wait, as they do if each has a core.  Waiting for a
   thread that has more work is not part of these times. */
#include "program/time/threads.h"

double pm_start_seconds(const pm_machine *machine, uint32_t threads) {
  const pm_system_costs *system = &machine->system;
  return pm_duration_seconds(machine, system->process_start) +
         (threads > 1 ? threads - 1 : 0) * pm_duration_seconds(machine, system->thread_start);
}

double pm_barrier_cycles(const pm_machine *machine, uint32_t threads) {
  const pm_system_costs *system = &machine->system;
  return threads < 2 ? 0
                     : pm_cycles(machine, system->barrier) +
                           (threads - 2) * pm_cycles(machine, system->barrier_growth);
}

double pm_fork_join_cycles(const pm_machine *machine, uint32_t threads) {
  return pm_cycles(machine, machine->system.region) + 2 * pm_barrier_cycles(machine, threads);
}
