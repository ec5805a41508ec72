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

double pm_call_cycles(const pm_machine *machine, const char *name) {
  if (!name)
    return NAN;
  PM_EACH(call, machine->calls)
    if (pm_equal(call->name, name))
      return pm_cycles(machine, call->time);
  /* A vector variant, such as _ZGVdN4v_exp, does all its lanes in about the time of one call. */
  const char *scalar = pm_starts_with(name, "_ZGV") ? strchr(name + 1, '_') : NULL;
  return scalar ? pm_call_cycles(machine, scalar + 1) : NAN;
}
