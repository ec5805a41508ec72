/* Figures derived from a machine. */
#include "machine/machine.h"

#include <math.h>
#include <string.h>

const double pm_mix_store_shares[PM_MIXES] = {0, 1.0 / 5, 1.0 / 3, 1.0 / 2};

/* Interpolates the time of a byte between the mixes that were measured, and holds the nearest one
   beyond them.  So between 10 B/cy for loads and 20 for updates, a copy gets 15. */
double pm_mix_bandwidth(const pm_machine *machine, const pm_bandwidth *mixes, double store_share) {
  const double *shares = pm_mix_store_shares;
  double below = 0;
  double below_share = 0;
  for (int mix = 0; mix < PM_MIXES; mix++) {
    double bandwidth = pm_bytes_per_cycle(machine, mixes[mix]);
    if (bandwidth == 0)
      continue;
    if (store_share <= shares[mix])
      return below == 0
                 ? bandwidth
                 : 1 / (1 / below + (1 / bandwidth - 1 / below) * (store_share - below_share) /
                                        (shares[mix] - below_share));
    below = bandwidth;
    below_share = shares[mix];
  }
  return below;
}

double pm_single_core_bandwidth(const pm_machine *machine) {
  double bandwidth = pm_mix_bandwidth(machine, machine->single_core, 0);
  return bandwidth > 0 ? bandwidth : pm_mix_bandwidth(machine, machine->saturated, 0);
}

const pm_machine *pm_with_smt(pm_arena *arena, const pm_machine *machine, uint32_t threads) {
  if (!machine || !threads)
    return machine;
  pm_machine *shared = PM_NEW(arena, pm_machine, 1);
  *shared = *machine;
  shared->smt = threads;
  return shared;
}

double pm_listed_cycles(const pm_machine *machine, const pm_call_costs *list, const char *name) {
  if (!name)
    return NAN;
  PM_EACH(call, *list)
    if (pm_equal(call->name, name))
      return pm_cycles(machine, call->time);
  /* A vector variant, such as _ZGVdN4v_exp, does all its lanes in about the time of one call. */
  const char *scalar = pm_starts_with(name, "_ZGV") ? strchr(name + 1, '_') : NULL;
  return scalar ? pm_listed_cycles(machine, list, scalar + 1) : NAN;
}

double pm_call_cycles(const pm_machine *machine, const char *name) {
  return pm_listed_cycles(machine, &machine->calls, name);
}

/* The threads count down one shared word, and spin while they wait. */
double pm_barrier_cycles(const pm_machine *machine, double threads) {
  const pm_system_costs *system = &machine->system;
  return threads < 2 ? 0
                     : pm_cycles(machine, system->barrier) +
                           (threads - 2) * pm_cycles(machine, system->barrier_growth);
}

/* A region has two barriers: one lets the threads go, and one collects them.  With a region of 800
   cycles, a barrier of 600 and a growth of 100, eight threads take 1200 cycles to meet, and 3200 to
   fork and join.  A measured time of two threads replaces the first 2000 of those. */
double pm_fork_join_cycles(const pm_machine *machine, double threads) {
  double pair = pm_cycles(machine, machine->system.fork_join);
  return 2 * pm_barrier_cycles(machine, threads) +
         (threads >= 2 && pair > 0 ? pair - 2 * pm_barrier_cycles(machine, 2)
                                   : pm_cycles(machine, machine->system.region));
}
