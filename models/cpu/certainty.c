/* The range and the confidence of a prediction.

   The range starts as the machine's tolerance either way, or twice that of the time that memory
   adds, which other work changes.  It widens with the penalties that rest on estimates
   or on chance.  It then takes in what the facts leave open: unknown data may fit L1; an irregular
   access may need a line of its own; a guessed branch may be random, or always or never do its
   work; a loop at an unknown address may cross a fetch block.  And a very short pass has several
   stable speeds, by the ports that its instructions happen to be given.

   With a tolerance of 10%, a loop of 5 cycles, 4 of which memory adds, has the range 5 - 0.8 to
   5 + 0.8.  If its size is only assumed, and it takes 1 cycle in L1, the range starts at 0.9.

   Limit: the widths are reasoned, not fitted to measured errors. */
#include "cpu/doubts.h"

#include "base/number.h"

#include <math.h>

static const double short_pass_cycles = 2.5;
static const double short_pass_slack = 0.5;

/* A rough penalty may be off by this share of itself. */
static const double roughness = 0.5;
#define ROUGH(id, number, name, rough, charge) [number] = (rough),
static const bool rough_penalties[PM_PENALTIES] = {PM_ALL_PENALTIES(ROUGH)};

static pm_confidence confidence_of(const pm_prediction *out) {
  const uint32_t grave = PM_ASSUMES_LOCAL_INDICES | PM_ASSUMES_TRIP_COUNT | PM_ASSUMES_FOREIGN_CODE;
  const uint32_t mild = PM_ASSUMES_LARGE | PM_ASSUMES_CONTIGUOUS | PM_ASSUMES_BRANCHES |
                        PM_ASSUMES_NO_EARLY_EXIT | PM_ASSUMES_LIBRARY_COST | PM_ASSUMES_MINOR_SIZE |
                        PM_ASSUMES_FIT;
  int doubts =
      (out->assumptions & mild ? 1 : 0) + (out->assumptions & PM_ASSUMES_TYPICAL_COST ? 1 : 0);
  return out->status == PM_PARTIAL || out->assumptions & grave ? PM_LOW : (pm_confidence)doubts;
}

/* Returns the cycles of one line from the furthest level that the data comes from. */
static double line_cycles(const pm_machine *machine, const pm_prediction *out) {
  double cycles = 0;
  for (uint32_t level = 0; level < out->links.count; level++) {
    bool last = level + 1 == out->links.count;
    if (out->links.at[level].load_bytes > 0)
      cycles = pm_max(pm_cycles(machine, last ? machine->memory_scattered
                                              : machine->caches[level + 1].scattered),
                      machine->line_bytes /
                          (last ? pm_single_core_bandwidth(machine)
                                : pm_bytes_per_cycle(machine, machine->caches[level + 1].load)));
  }
  return cycles;
}

static double margin_of(const pm_timed_nest *timed, const pm_timed_loop *state,
                        const pm_prediction *out) {
  double rough = 0;
  for (int kind = 0; kind < PM_PENALTIES; kind++)
    rough +=
        rough_penalties[kind] ? fabs(state->timing.penalties[kind]) / timed->workload.cores : 0;
  double in_memory = out->cycles - out->by_level.at[out->links.count - 1];
  return pm_max(roughness * rough, timed->machine->tolerance * pm_max(out->cycles, 2 * in_memory));
}

void pm_add_certainty(const pm_timed_nest *timed, uint32_t loop, const pm_loop_doubts *doubts,
                      pm_prediction *out) {
  const pm_machine *machine = timed->machine;
  const pm_timed_loop *state = &timed->loops[loop];
  double cores = timed->workload.cores;
  const pm_binding *binding = &timed->workload.sizes.binding;
  bool followed = binding->entries && binding->entries[pm_closed_loop(binding, loop)].reuses.count;
  if (timed->workload.inputs.start == PM_START_COLD)
    out->assumptions |= PM_ASSUMES_COLD;
  else if (!followed && out->links.at[out->links.count - 1].load_bytes == 0 && out->roofs.at[1] > 0)
    out->assumptions |= PM_ASSUMES_WARM;
  out->confidence = confidence_of(out);

  double in_l1 = out->by_level.at[0];
  double margin = margin_of(timed, state, out);
  double least = out->cycles - pm_min(margin, pm_max(0.5, machine->tolerance) * out->cycles);
  double most =
      pm_max(out->cycles + margin, state->timing.misfetched * (1 + machine->tolerance) / cores);
  const pm_core_time *core = &state->code.core;
  double pass = in_l1 * cores * out->iterations_per_pass;
  if (!state->has_inner && !core->latency_bound && pass > 0 && pass < short_pass_cycles)
    most = pm_max(most, in_l1 * (1 + short_pass_slack / pass));
  if (out->assumptions & PM_ASSUMES_BRANCHES && !state->has_inner && core->slots > 0) {
    least -= in_l1 * core->optional_slots / core->slots;
    most += in_l1 * core->skipped_slots / core->slots;
  }
  if (out->assumptions & PM_ASSUMES_LARGE)
    least = pm_min(least, in_l1 * (1 - machine->tolerance));
  most += (doubts->scattered * line_cycles(machine, out) +
           doubts->branches * pm_cycles(machine, machine->misprediction) / 2) /
          cores;
  out->range[0] = pm_max(0, least);
  out->range[1] = out->status == PM_PARTIAL ? NAN : most;
}
