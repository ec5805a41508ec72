/* The core: instruction classes, widths, forwarding, branches, and how far it looks ahead. */
#include "tool/calibrate/calibration.h"

#include "base/number.h"

#include <math.h>

enum {
  LONG_LOOP = 2048,      /* passes, whose end no predictor foresees */
  LOOP_STEPS = 9,        /* shorter loops, from 8 passes by doubling */
  OUTCOMES = 1 << 18,    /* more random branches than a predictor can learn */
  LEARNED_OUTCOMES = 64, /* and so few that any can */
};

struct pm_core_timings {
  const double *latency[PM_CLASS_COUNT], *interval[PM_CLASS_COUNT];
  const double *core[PM_CORE_PROBES];
  const double *loops[LOOP_STEPS], *learned_branches;
};

static const double *ask(pm_calibration *calibration, pm_probe *probe, uint64_t count,
                         const uint8_t *outcomes, double units) {
  const size_t alignment = _Alignof(pm_probe_data);
  char *room = pm_alloc(calibration->arena, 1, sizeof(pm_probe_data) + alignment);
  pm_probe_data *data = (pm_probe_data *)(room + -(uintptr_t)room % alignment);
  data->near_one[0] = data->near_one[1] = 1 + M_PI * 1e-12;
  data->count = count;
  data->outcomes = outcomes;
  return pm_ask(calibration, PM_IN_CACHE, (pm_trial){.run = probe, .context = data}, units);
}

static double loop_passes(int step) {
  return 8 << step;
}

struct pm_core_timings *pm_ask_core(pm_calibration *calibration) {
  struct pm_core_timings *t = PM_NEW(calibration->arena, struct pm_core_timings, 1);
  const pm_probes *probes = &calibration->probes;
  for (uint32_t i = 0; i < probes->class_count; i++) {
    const pm_class_probe *probe = &probes->classes[i];
    t->latency[probe->kind] = ask(calibration, probe->latency, 0, NULL, PM_PROBE_OPERATIONS);
    t->interval[probe->kind] = ask(calibration, probe->interval, 0, NULL, PM_PROBE_OPERATIONS);
  }
  uint8_t *outcomes = PM_NEW(calibration->arena, uint8_t, OUTCOMES);
  uint64_t seed = 1;
  for (int i = 0; i < OUTCOMES; i++)
    outcomes[i] = pm_random(&seed) & 1;
  for (int kind = 0; kind < PM_CORE_PROBES; kind++) {
    uint64_t count = kind == PM_PROBE_BRANCHES     ? OUTCOMES
                     : kind >= PM_PROBE_EMPTY_LOOP ? LONG_LOOP
                     : kind == PM_PROBE_WINDOW     ? PM_PROBE_WINDOW_LINKS
                     : kind == PM_PROBE_QUEUE      ? PM_PROBE_QUEUE_LINKS
                                                   : PM_PROBE_OPERATIONS;
    t->core[kind] = ask(calibration, probes->core[kind], count, outcomes, (double)count);
  }
  for (int step = 0; step < LOOP_STEPS; step++)
    t->loops[step] =
        ask(calibration, probes->core[PM_PROBE_NOP_LOOP], (uint64_t)loop_passes(step), NULL, 1);
  t->learned_branches = ask(calibration, probes->core[PM_PROBE_BRANCHES], LEARNED_OUTCOMES,
                            outcomes, LEARNED_OUTCOMES);
  return t;
}

/* Takes the noise off a figure that is near a whole or a half, or one over a whole. */
static double snapped(double figure) {
  double exact = figure < 1 ? 1 / round(1 / figure) : round(2 * figure) / 2;
  return fabs(figure / exact - 1) < 0.04 ? exact : figure;
}

static double whole(double figure) {
  return pm_max(1, round(figure));
}

static void read_classes(pm_calibration *calibration, const struct pm_core_timings *t) {
  for (uint32_t i = 0; i < calibration->probes.class_count; i++) {
    const pm_class_probe *probe = &calibration->probes.classes[i];
    double helper = probe->helper < PM_CLASS_COUNT ? *t->latency[probe->helper] : 0;
    calibration->machine->classes[probe->kind] =
        (pm_class_times){pm_measured_time(snapped(*t->latency[probe->kind] - helper)),
                         pm_measured_time(snapped(*t->interval[probe->kind]))};
  }
}

/* A chain of LINKS that restarts takes LINK_CYCLES for each, since its last links run beside the
   first of the next.  Returns how many do; core/chains.c has the formula that this inverts. */
static double links_in_flight(double links, double link_cycles, double latency) {
  double share = link_cycles / latency;
  return links * (share >= 0.5 ? 1 - share : 1 / share - 1);
}

static void read_branches(pm_machine *machine, const struct pm_core_timings *t) {
  machine->taken_branch = pm_measured_time(pm_max(1, floor(2 * *t->core[PM_PROBE_EMPTY_LOOP]) / 2));
  double misprediction = 2 * (*t->core[PM_PROBE_BRANCHES] - *t->learned_branches);
  machine->misprediction = pm_measured_time(misprediction);
  /* The end of a loop is foreseen up to the length at which the time jumps. */
  double pass = (*t->loops[1] - *t->loops[0]) / (loop_passes(1) - loop_passes(0));
  int step = 1;
  while (step + 1 < LOOP_STEPS &&
         *t->loops[step + 1] - *t->loops[step] < pass * loop_passes(step) + misprediction / 2)
    step++;
  machine->loop_history = round(loop_passes(step) * M_SQRT2);
}

/* A loop that takes two cycles where its instructions need less has needed a second fetch. */
static void read_fetch(pm_machine *machine, const struct pm_core_timings *t) {
  const double two_cycles = 1.9;
  machine->fetch_width = 0;
  for (int kind = PM_PROBE_LOOP_OF_9; kind >= PM_PROBE_LOOP_OF_5; kind--) {
    double slots = 5 + 2 * (kind - PM_PROBE_LOOP_OF_5);
    if (*t->core[kind] > two_cycles && slots / machine->issue_width < 0.9 * two_cycles)
      machine->fetch_width = slots - 1;
  }
  bool blocks =
      *t->core[PM_PROBE_STRADDLING_LOOP] > pm_max(two_cycles, 1.3 * *t->core[PM_PROBE_EMPTY_LOOP]);
  machine->fetch_block_bytes = blocks ? PM_SWEEP_UNIT : 0;
}

static void read_windows(pm_machine *machine, const struct pm_core_timings *t) {
  double latency = snapped(*t->latency[PM_CLASS_MULTIPLY]);
  machine->window =
      whole(PM_PROBE_WINDOW_SLOTS *
            links_in_flight(PM_PROBE_WINDOW_LINKS, *t->core[PM_PROBE_WINDOW], latency));
  machine->scheduler =
      whole(links_in_flight(PM_PROBE_QUEUE_LINKS, *t->core[PM_PROBE_QUEUE], latency));
}

void pm_read_core(pm_calibration *calibration, const struct pm_core_timings *t) {
  pm_machine *machine = calibration->machine;
  const pm_probes *probes = &calibration->probes;
  read_classes(calibration, t);
  read_branches(machine, t);
  machine->issue_width = whole(1 / *t->core[PM_PROBE_ISSUE]);
  machine->loads_per_cycle = whole(1 / *t->core[PM_PROBE_LOAD]);
  machine->eliminates_moves = *t->core[PM_PROBE_MOVE] < 0.7;
  machine->store_forwarding = pm_measured_time(snapped(*t->core[PM_PROBE_FORWARDING]));
  machine->integer_forwarding = pm_measured_time(
      pm_max(1, snapped(*t->core[PM_PROBE_INTEGER_FORWARDING] - *t->latency[PM_CLASS_INTEGER])));
  machine->failed_forwarding = pm_measured_time(snapped(*t->core[PM_PROBE_FAILED_FORWARDING]));
  double per_line = machine->line_bytes / probes->widest_bytes;
  machine->split_load =
      pm_measured_time(per_line * (*t->core[PM_PROBE_SPLIT_LOAD] - *t->core[PM_PROBE_WIDEST_LOAD]));
  machine->split_store = pm_measured_time(
      per_line * (*t->core[PM_PROBE_SPLIT_STORE] - *t->core[PM_PROBE_WIDEST_STORE]));
  read_fetch(machine, t);
  read_windows(machine, t);

  /* The probes use no SVE, so on aarch64 a wider unit of the nearest machine stands. */
  bool widest_known = pm_equal(machine->isa, "x86-64");
  double flops = whole(probes->widest_flops / snapped(*t->core[PM_PROBE_WIDEST_ARITHMETIC]));
  machine->flops_per_cycle = pm_max(flops, widest_known ? 0 : machine->flops_per_cycle);
  pm_cache *l1 = &machine->caches[0];
  double load = probes->widest_bytes / snapped(*t->core[PM_PROBE_WIDEST_LOAD]);
  double store = probes->widest_bytes / snapped(*t->core[PM_PROBE_WIDEST_STORE]);
  l1->load =
      pm_measured_bandwidth(pm_max(load, widest_known ? 0 : pm_bytes_per_cycle(machine, l1->load)));
  l1->store = pm_measured_bandwidth(store);
}
