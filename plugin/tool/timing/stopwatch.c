/* A sample is about 50 us of calls between two probes.  A probe reads the clock rate from a chain
   of dependent additions, one to a cycle, since the rate changes within a run and the time-stamp
   counter does not follow it.  It also times NOPs, whose rate falls when another guest shares the
   core.  A sample is quiet if both its probes are near the best NOP rate of the run.

   Disturbances last from milliseconds to a minute, so each trial gets many short passes, spread
   over the run.  A pass yields the median of its quiet samples, and the trial its second-best
   pass.  The least sample would not do: an interrupted probe makes the code look fast.  Samples
   too long for their probes to vouch for them all count.  Trials that met only disturbances get
   further passes at the end, each once the core is quiet. */
#include "tool/timing/stopwatch.h"

#include "base/number.h"

#include <math.h>
#include <time.h>

enum { PROBE_ROUNDS = 400, ADDS_PER_ROUND = 100, NOPS_PER_ROUND = 300 };
enum { MIN_QUIET_SAMPLES = 3, MIN_QUIET_PASSES = 3, QUIET_RUN = 20, MIN_AGREEING_PROBES = 8 };
static const double least_agreeing_share = 0.003;
static const double agreement = 0.004;
static const double near_the_top = 0.9;
static const double sample_seconds = 50e-6;
static const double longest_vouched_seconds = 1e-3;
static const double warming_share = 0.25;         /* of a pass, before its first sample */
static const double self_warming_seconds = 15e-3; /* so long a call needs none before it */
static const double quiet_tolerance = 0.03;

typedef struct probe {
  double hertz, nops_per_cycle;
} probe;

typedef struct sample {
  double cycles; /* per call */
  double nops_per_cycle[2];
} sample;

typedef struct pass {
  PM_ARRAY(sample) samples;
  double call_seconds;
} pass;

typedef PM_ARRAY(pass) passes;

typedef struct log_book {
  pm_arena *arena;
  pm_numbers hertz, nop_rates;
  double undisturbed, known; /* NOPs a cycle */
} log_book;

double pm_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Some cores fold a chain that adds constants, so this one adds a register. */
#ifdef __aarch64__
#define DEPENDENT_ADD "add %0, %0, %1"
#else
#define DEPENDENT_ADD "add %1, %0"
#endif

static probe take_probe(void) {
  uint64_t sum = 0;
  uint64_t step = (uintptr_t)&sum;
  double start = pm_now();
  for (int round = 0; round < PROBE_ROUNDS; round++)
    __asm__ volatile(".rept %c2\n" DEPENDENT_ADD "\n.endr"
                     : "+r"(sum)
                     : "r"(step), "i"(ADDS_PER_ROUND));
  double middle = pm_now();
  for (int round = 0; round < PROBE_ROUNDS; round++)
    __asm__ volatile(".rept %c0\nnop\n.endr" : : "i"(NOPS_PER_ROUND));
  double end = pm_now();
  double hertz = PROBE_ROUNDS * ADDS_PER_ROUND / pm_max(middle - start, 1e-9);
  return (probe){hertz, PROBE_ROUNDS * NOPS_PER_ROUND / (pm_max(end - middle, 1e-9) * hertz)};
}

/* Disturbances only slow the chain, and an idle core takes a while to speed up. */
double pm_measure_clock(pm_arena *arena) {
  const double seconds = 0.05, high_share = 0.9;
  pm_numbers hertz = {0};
  for (double end = pm_now() + seconds; !hertz.count || pm_now() < end;)
    *PM_PUSH(arena, hertz) = take_probe().hertz;
  return pm_quantile(&hertz, high_share);
}

/* Runs TRIAL until its data is in place, and returns the seconds of one call. */
static double warm_up(const pm_trial *trial, double seconds) {
  double start = pm_now();
  for (uint64_t calls = 1;;) {
    double before = pm_now();
    trial->run(trial->context, calls);
    double after = pm_now();
    if (after - start >= seconds)
      return (after - before) / (double)calls;
    calls *= after - before < sample_seconds && calls < UINT32_MAX ? 2 : 1;
  }
}

/* CALL_SECONDS is what a call took in the pass before, or 0. */
static pass run_pass(log_book *book, const pm_trial *trial, double seconds, double call_seconds) {
  if (call_seconds < self_warming_seconds)
    call_seconds = pm_max(warm_up(trial, warming_share * seconds), 1e-10);
  uint64_t calls = (uint64_t)ceil(sample_seconds / call_seconds);
  pass result = {.call_seconds = call_seconds};
  double end = pm_now() + (1 - warming_share) * seconds;
  probe before = take_probe();
  do {
    double start = pm_now();
    trial->run(trial->context, calls);
    double elapsed = pm_now() - start;
    probe after = take_probe();
    double hertz = pm_max(before.hertz, after.hertz);
    *PM_PUSH(book->arena, result.samples) =
        (sample){elapsed * hertz / (double)calls, {before.nops_per_cycle, after.nops_per_cycle}};
    *PM_PUSH(book->arena, book->hertz) = hertz;
    *PM_PUSH(book->arena, book->nop_rates) = after.nops_per_cycle;
    before = after;
  } while (pm_now() < end);
  return result;
}

static bool quiet_p(const log_book *book, double nops_per_cycle) {
  return fabs(nops_per_cycle / book->undisturbed - 1) <= quiet_tolerance;
}

/* Returns the highest of the sorted RATES that many agree on.  Interrupted probes give higher ones,
   but scattered. */
static double highest_agreed(const pm_numbers *rates) {
  uint32_t crowd = MIN_AGREEING_PROBES + (uint32_t)(least_agreeing_share * rates->count);
  for (uint32_t top = rates->count; top-- > crowd;)
    if (rates->at[top] <= rates->at[top - crowd] * (1 + agreement))
      return rates->at[top - crowd];
  return rates->at[rates->count / 2];
}

/* The undisturbed rate is the commonest near the top: a slowed clock probe reads a little high. */
static void find_undisturbed(log_book *book) {
  const pm_numbers *rates = &book->nop_rates;
  pm_sort_numbers(&book->nop_rates);
  double least = highest_agreed(rates) * near_the_top;
  uint32_t most = 0;
  for (uint32_t low = 0, high = 0; high < rates->count; high++) {
    while (rates->at[high] > rates->at[low] * (1 + agreement))
      low++;
    if (rates->at[low] >= least && high - low >= most) {
      most = high - low;
      book->undisturbed = rates->at[(low + high) / 2];
    }
  }
  if (book->undisturbed < near_the_top * book->known)
    book->undisturbed = book->known;
}

/* Returns the median of the quiet samples of TAKEN, or NaN if there are too few. */
static double quiet_cycles(const log_book *book, const pass *taken) {
  pm_numbers quiet = {0};
  PM_EACH(each, taken->samples)
    if (quiet_p(book, each->nops_per_cycle[0]) && quiet_p(book, each->nops_per_cycle[1]))
      *PM_PUSH(book->arena, quiet) = each->cycles;
  return quiet.count >= pm_min(MIN_QUIET_SAMPLES, taken->samples.count) ? pm_quantile(&quiet, 0.5)
                                                                        : NAN;
}

/* Sets the results of TRIAL, and returns the number of its passes that were quiet. */
static uint32_t estimate(const log_book *book, pm_trial *trial, const passes *taken) {
  pm_numbers quiet = {0};
  pm_numbers rough = {0};
  PM_EACH(each, *taken) {
    pm_numbers all = {0};
    PM_EACH(one, each->samples)
      *PM_PUSH(book->arena, all) = one->cycles;
    *PM_PUSH(book->arena, rough) = pm_quantile(&all, 0.5);
    double cycles = quiet_cycles(book, each);
    if (!isnan(cycles))
      *PM_PUSH(book->arena, quiet) = cycles;
  }
  if (taken->at[0].call_seconds > longest_vouched_seconds)
    quiet = rough;
  trial->undisturbed = quiet.count > 0;
  pm_numbers *kept = quiet.count ? &quiet : &rough;
  double median = pm_quantile(kept, 0.5);
  trial->cycles = kept->at[kept->count > 2 ? 1 : 0];
  trial->spread = median / trial->cycles - 1;
  return quiet.count;
}

/* Probes until the core has been quiet for a while; returns false at DEADLINE. */
static bool wait_for_quiet(const log_book *book, double deadline) {
  for (int run = 0; run < QUIET_RUN; run = quiet_p(book, take_probe().nops_per_cycle) ? run + 1 : 0)
    if (pm_now() > deadline)
      return false;
  return true;
}

static void add_pass(log_book *book, pm_trial *trial, passes *taken, double seconds) {
  if (trial->prepare)
    trial->prepare(trial->context, taken->count);
  pass result =
      run_pass(book, trial, seconds, taken->count ? taken->at[taken->count - 1].call_seconds : 0);
  *PM_PUSH(book->arena, *taken) = result;
}

/* Gives further passes to the trials that have too few quiet ones, the neediest first. */
static void make_up(log_book *book, pm_trial *trials, passes *taken, uint32_t count,
                    const pm_schedule *schedule, double deadline) {
  uint32_t wanted =
      (uint32_t)pm_min(schedule->passes, pm_max(MIN_QUIET_PASSES, schedule->passes / 4.0));
  for (uint32_t least = 1; least <= wanted;) {
    bool added = false;
    for (uint32_t t = 0; t < count; t++) {
      if (estimate(book, &trials[t], &taken[t]) >= least)
        continue;
      if (!wait_for_quiet(book, deadline))
        return;
      add_pass(book, &trials[t], &taken[t], schedule->pass_seconds);
      added = true;
    }
    least += !added;
  }
}

pm_circumstances pm_time_trials(pm_arena *arena, pm_trial *trials, uint32_t count,
                                const pm_schedule *schedule) {
  pm_arena scratch = pm_arena_scratch(arena);
  log_book book = {.arena = &scratch, .known = schedule->nops_per_cycle};
  double start = pm_now();
  passes *taken = PM_NEW(&scratch, passes, count);
  for (uint32_t round = 0; round < schedule->passes; round++)
    for (uint32_t t = 0; t < count; t++) {
      add_pass(&book, &trials[t], &taken[t], schedule->pass_seconds);
      if (schedule->progress)
        schedule->progress(schedule->context,
                           ((double)round * count + t + 1) / schedule->passes / count);
    }
  find_undisturbed(&book);
  pm_circumstances seen = {.clock_hertz = pm_quantile(&book.hertz, 0.5),
                           .nops_per_cycle = book.undisturbed};
  PM_EACH(rate, book.nop_rates) {
    seen.quiet_share += quiet_p(&book, *rate) / (double)book.nop_rates.count;
    seen.busy_share += (*rate < PM_BUSY_SIBLING * book.undisturbed) / (double)book.nop_rates.count;
  }
  make_up(&book, trials, taken, count, schedule,
          pm_now() + schedule->patience * (pm_now() - start));
  for (uint32_t t = 0; t < count; t++)
    estimate(&book, &trials[t], &taken[t]);
  pm_arena_release(&scratch);
  return seen;
}
