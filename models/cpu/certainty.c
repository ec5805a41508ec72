/* The range and the confidence of a prediction.

   The range starts as the machine's tolerance either way, or twice that of the time that memory
   adds, which other work changes.  It widens with the penalties that rest on estimates
   or on chance.  It then takes in what the facts leave open: unknown data may fit L1; an irregular
   access may need a line of its own; a guessed branch may be random, or always or never do its
   work; a loop at an unknown address may cross a fetch block.  And a very short pass has several
   stable speeds, by the ports that its instructions happen to be given. */
#include "cpu/nest.h"

#include "base/number.h"

#include <math.h>

static const double short_pass_cycles = 2.5;
static const double short_pass_slack = 0.5;

/* These may be off by this share of themselves. */
static const double roughness = 0.5;
static const pm_penalty_kind rough_penalties[] = {
    PM_PENALTY_CONTENTION, PM_PENALTY_SHORT_CHAINS, PM_PENALTY_PREFETCH,
    PM_PENALTY_TLB,        PM_PENALTY_CONFLICTS,    PM_PENALTY_SETUP,
    PM_PENALTY_REMAINDER,  PM_PENALTY_EXIT,         PM_PENALTY_BRANCHES};

static pm_confidence confidence_of(const pm_prediction *out) {
  const uint32_t grave = PM_ASSUMES_LOCAL_INDICES | PM_ASSUMES_TRIP_COUNT | PM_ASSUMES_FOREIGN_CODE;
  const uint32_t mild = PM_ASSUMES_LARGE | PM_ASSUMES_CONTIGUOUS | PM_ASSUMES_BRANCHES |
                        PM_ASSUMES_NO_EARLY_EXIT | PM_ASSUMES_LIBRARY_COST | PM_ASSUMES_MINOR_SIZE;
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

static double margin_of(const pm_model *model, const pm_loop_model *state,
                        const pm_prediction *out) {
  double rough = 0;
  for (size_t i = 0; i < PM_COUNT_OF(rough_penalties); i++)
    rough += fabs(state->timing.penalties[rough_penalties[i]]) / model->cores;
  double in_memory = out->cycles - out->by_level.at[out->links.count - 1];
  return pm_max(roughness * rough, model->machine->tolerance * pm_max(out->cycles, 2 * in_memory));
}

void pm_add_certainty(const pm_model *model, uint32_t loop, pm_prediction *out) {
  const pm_machine *machine = model->machine;
  const pm_loop_model *state = &model->loops[loop];
  if (model->inputs->start == PM_START_COLD)
    out->assumptions |= PM_ASSUMES_COLD;
  else if (out->links.at[out->links.count - 1].load_bytes == 0 && out->roofs.at[1] > 0)
    out->assumptions |= PM_ASSUMES_WARM;
  out->confidence = confidence_of(out);

  double in_l1 = out->by_level.at[0];
  double margin = margin_of(model, state, out);
  double least = out->cycles - pm_min(margin, pm_max(0.5, machine->tolerance) * out->cycles);
  double most = pm_max(out->cycles + margin,
                       state->timing.misfetched * (1 + machine->tolerance) / model->cores);
  const pm_core_time *core = &state->code.core;
  double pass = in_l1 * model->cores * out->iterations_per_pass;
  if (!state->has_inner && !core->latency_bound && pass > 0 && pass < short_pass_cycles)
    most = pm_max(most, in_l1 * (1 + short_pass_slack / pass));
  if (out->assumptions & PM_ASSUMES_BRANCHES && !state->has_inner && core->slots > 0) {
    least -= in_l1 * core->optional_slots / core->slots;
    most += in_l1 * core->skipped_slots / core->slots;
  }
  if (out->assumptions & PM_ASSUMES_LARGE)
    least = pm_min(least, in_l1 * (1 - machine->tolerance));
  most += (state->scattered * line_cycles(machine, out) +
           state->branches * pm_cycles(machine, machine->misprediction) / 2) /
          model->cores;
  out->range[0] = pm_max(0, least);
  out->range[1] = out->status == PM_PARTIAL ? NAN : most;
}
