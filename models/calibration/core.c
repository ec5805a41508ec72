/* The figures of the core.  Most are the time of one probe, or the difference of two.

   The window and the scheduler are found by inverting the formula of core/chains.c.  If a chain of
   192 multiplications of 3 cycles, restarted again and again, takes 2.5 cycles a link, then
   192 x (1 - 2.5 / 3) = 32 links run beside the chain before.  With 8 instructions to a link, the
   window holds 256.

   The thresholds allow for a few percent of noise.  What no probe shows stays as it was. */
#include "calibration/timings.h"

/* Takes the noise off a figure that is near a whole or a half, or one over a whole. */
static double snapped(double figure) {
  double exact = figure < 1 ? 1 / round(1 / figure) : round(2 * figure) / 2;
  return fabs(figure / exact - 1) < 0.04 ? exact : figure;
}

static double whole(double figure) {
  return pm_max(1, round(figure));
}

static void read_classes(pm_machine *machine, const pm_core_timings *t) {
  for (int kind = 0; kind < PM_TIMED_CLASSES; kind++) {
    double helper = t->helper[kind] < PM_CLASS_COUNT ? t->latency[t->helper[kind]] : 0;
    if (t->latency[kind] > 0)
      machine->classes[kind] = (pm_class_times){
          pm_measured_time(snapped(t->latency[kind] - helper)),
          pm_measured_time(t->interval[kind] > 0 ? snapped(t->interval[kind]) : 0)};
  }
}

/* A chain of LINKS that restarts takes LINK_CYCLES for each, since its last links run beside the
   first of the next.  Returns how many do. */
static double links_in_flight(double links, double link_cycles, double latency) {
  double share = link_cycles / latency;
  return links * (share >= 0.5 ? 1 - share : 1 / share - 1);
}

static void read_branches(pm_machine *machine, const pm_core_timings *t) {
  machine->taken_branch =
      pm_measured_time(pm_max(1, floor(2 * t->probes[PM_PROBE_EMPTY_LOOP]) / 2));
  double misprediction = 2 * (t->probes[PM_PROBE_BRANCHES] - t->learned_branches);
  machine->misprediction = pm_measured_time(misprediction);
  /* The end of a loop is foreseen up to the length at which the time jumps. */
  double pass = (t->loops[1] - t->loops[0]) / (pm_loop_passes(1) - pm_loop_passes(0));
  int step = 1;
  while (step + 1 < PM_LOOP_STEPS &&
         t->loops[step + 1] - t->loops[step] < pass * pm_loop_passes(step) + misprediction / 2)
    step++;
  machine->loop_history = round(pm_loop_passes(step) * M_SQRT2);
}

/* A loop that takes two cycles where its instructions need less has needed a second fetch. */
static void read_fetch(pm_machine *machine, const pm_core_timings *t) {
  const double two_cycles = 1.9;
  machine->fetch_width = 0;
  for (int kind = PM_PROBE_LOOP_OF_9; kind >= PM_PROBE_LOOP_OF_5; kind--) {
    double slots = 5 + 2 * (kind - PM_PROBE_LOOP_OF_5);
    if (t->probes[kind] > two_cycles && slots / machine->issue_width < 0.9 * two_cycles)
      machine->fetch_width = slots - 1;
  }
  bool blocks = t->probes[PM_PROBE_STRADDLING_LOOP] >
                pm_max(two_cycles, 1.3 * t->probes[PM_PROBE_EMPTY_LOOP]);
  machine->fetch_block_bytes = blocks ? PM_SWEEP_UNIT : 0;
}

static void read_windows(pm_machine *machine, const pm_core_timings *t) {
  double latency = snapped(t->latency[PM_CLASS_MULTIPLY]);
  machine->window =
      whole(PM_PROBE_WINDOW_SLOTS *
            links_in_flight(PM_PROBE_WINDOW_LINKS, t->probes[PM_PROBE_WINDOW], latency));
  machine->scheduler =
      whole(links_in_flight(PM_PROBE_QUEUE_LINKS, t->probes[PM_PROBE_QUEUE], latency));
}

pm_machine pm_fit_core(pm_machine fitted, const pm_core_timings *t) {
  pm_machine *machine = &fitted;
  read_classes(machine, t);
  read_branches(machine, t);
  machine->issue_width = whole(1 / t->probes[PM_PROBE_ISSUE]);
  machine->loads_per_cycle = whole(1 / t->probes[PM_PROBE_LOAD]);
  double integer_loads = whole(1 / t->probes[PM_PROBE_INTEGER_LOAD]);
  machine->integer_loads_per_cycle = integer_loads > machine->loads_per_cycle ? integer_loads : 0;
  machine->eliminates_moves = t->probes[PM_PROBE_MOVE] < 0.7;
  machine->store_forwarding = pm_measured_time(snapped(t->probes[PM_PROBE_FORWARDING]));
  machine->integer_forwarding = pm_measured_time(
      pm_max(1, snapped(t->probes[PM_PROBE_INTEGER_FORWARDING] - t->latency[PM_CLASS_INTEGER])));
  machine->failed_forwarding = pm_measured_time(snapped(t->probes[PM_PROBE_FAILED_FORWARDING]));
  machine->renamed_forwarding = pm_measured_time(snapped(t->probes[PM_PROBE_RENAMED_FORWARDING]));
  machine->late_addition =
      pm_measured_time(round(2 * t->probes[PM_PROBE_PRODUCTS_AND_SUMS] - t->latency[PM_CLASS_ADD] -
                             t->latency[PM_CLASS_MULTIPLY]));
  machine->line_store = pm_measured_time(snapped(t->probes[PM_PROBE_LINE_STORE]));
  double per_line = machine->line_bytes / t->widest_bytes;
  machine->split_load = pm_measured_time(
      per_line * (t->probes[PM_PROBE_SPLIT_LOAD] - t->probes[PM_PROBE_WIDEST_LOAD]));
  machine->split_store = pm_measured_time(
      per_line * pm_max(0, t->probes[PM_PROBE_SPLIT_STORE] - t->probes[PM_PROBE_WIDEST_STORE]) +
      t->probes[PM_PROBE_PAGE_STORE] * machine->line_bytes / machine->base_page_bytes);
  read_fetch(machine, t);
  read_windows(machine, t);

  /* The probes use no SVE, so on aarch64 a wider unit of the nearest machine stands. */
  bool widest_known = pm_x86_p(machine);
  double flops = whole(t->widest_flops / snapped(t->probes[PM_PROBE_WIDEST_ARITHMETIC]));
  machine->flops_per_cycle = pm_max(flops, widest_known ? 0 : machine->flops_per_cycle);
  pm_cache *l1 = &machine->caches[0];
  double load = t->widest_bytes / snapped(t->probes[PM_PROBE_WIDEST_LOAD]);
  double store = t->widest_bytes / snapped(t->probes[PM_PROBE_WIDEST_STORE]);
  l1->load =
      pm_measured_bandwidth(pm_max(load, widest_known ? 0 : pm_bytes_per_cycle(machine, l1->load)));
  l1->store = pm_measured_bandwidth(store);
  if (t->probes[PM_PROBE_STRING] > 0)
    machine->string_start =
        pm_measured_time(pm_max(1, t->probes[PM_PROBE_STRING] - PM_PROBE_STRING_BYTES / store));
  return fitted;
}
