/* The figures of the kernel and the libraries are differences of timings.

   A page fault is what the first writing of fresh memory takes more than the second, so that the
   loop's own time is not counted twice.  If N threads take the share R of one thread's time for
   their faults, the serial share is (R - 1/N) / (1 - 1/N): with four threads and R = 0.4, 20%.

   A difference that noise has made too small leaves the inherited figure. */
#include "calibration/timings.h"

static const double least_serial_share = 0.01;

static void set_seconds(pm_duration *figure, double seconds) {
  if (seconds >= 1e-11)
    *figure = (pm_duration){.seconds = pm_round_digits(seconds, 3, round)};
}

static void set_cycles(pm_duration *figure, double cycles) {
  if (cycles >= 1)
    *figure = pm_measured_time(cycles);
}

static void fit_pages(pm_system_costs *system, const pm_system_timings *t) {
  const double *seconds = t->seconds;
  double fault = seconds[PM_TIMED_FIRST_WRITE] - seconds[PM_TIMED_SECOND_WRITE];
  set_seconds(&system->page_fault, fault);
  set_seconds(&system->page_release, seconds[PM_TIMED_RELEASE]);
  set_seconds(&system->read_fault, seconds[PM_TIMED_FIRST_READ]);
  set_seconds(&system->mapping, seconds[PM_TIMED_MAPPING]);
  system->huge_page_bytes = t->huge_page_bytes;
  if (seconds[PM_TIMED_HUGE_BYTE] > 0)
    system->huge_clearing =
        (pm_bandwidth){.per_second = pm_round_digits(1 / seconds[PM_TIMED_HUGE_BYTE], 3, round)};
  if (pm_undisturbed_team(t) > 1 && fault > 0 && seconds[PM_TIMED_TEAM_WRITE] > 0) {
    double ratio = seconds[PM_TIMED_TEAM_WRITE] / seconds[PM_TIMED_FIRST_WRITE];
    double serial = (ratio - 1 / t->threads) / (1 - 1 / t->threads);
    system->serial_faults =
        pm_round_digits(pm_min(1, pm_max(serial, least_serial_share)), 2, round);
  }
}

static void fit_threads(pm_system_costs *system, const pm_system_timings *t) {
  const double *seconds = t->seconds;
  set_seconds(&system->process_start, seconds[PM_TIMED_PROCESS]);
  set_seconds(&system->thread_start, seconds[PM_TIMED_THREAD]);
  set_seconds(&system->region, seconds[PM_TIMED_REGION]);
  if (pm_undisturbed_team(t) > 1) {
    set_seconds(&system->barrier, seconds[PM_TIMED_PAIR_BARRIER]);
    set_seconds(&system->fork_join, seconds[PM_TIMED_FORK_JOIN]);
    set_seconds(&system->line_transfer, seconds[PM_TIMED_TRANSFER]);
    set_seconds(&system->chunk, seconds[PM_TIMED_CHUNK]);
    set_seconds(&system->contended_add, seconds[PM_TIMED_ADD]);
    set_seconds(&system->contended_swap, seconds[PM_TIMED_SWAP]);
    set_seconds(&system->shared_store, seconds[PM_TIMED_SHARED_STORE]);
    set_seconds(&system->shared_update, seconds[PM_TIMED_SHARED_UPDATE]);
  }
  if (pm_undisturbed_team(t) > 2)
    set_seconds(&system->barrier_growth,
                (seconds[PM_TIMED_TEAM_BARRIER] - seconds[PM_TIMED_PAIR_BARRIER]) /
                    (t->threads - 2));
}

pm_machine pm_fit_system(pm_machine machine, const pm_system_timings *timings) {
  fit_pages(&machine.system, timings);
  fit_threads(&machine.system, timings);
  return machine;
}

pm_machine pm_fit_library(pm_machine machine, const pm_library_timings *timings) {
  pm_library_costs *library = &machine.library;
  set_cycles(&library->small_block, timings->small_pair / 2);
  set_cycles(&library->large_block, timings->large_pair / 2);
  set_cycles(&library->clock, timings->clock);
  set_cycles(&library->lock, timings->lock);
  set_cycles(&library->stream, timings->text);
  set_cycles(&library->integer_text, timings->integer - timings->text);
  set_cycles(&library->print_real, timings->real - timings->text);
  set_cycles(&library->scan_real, timings->scan);
  return machine;
}
