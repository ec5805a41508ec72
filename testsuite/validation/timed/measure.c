/* Times or profiles the cases on its standard input, which cases.h describes.

     measure PASSES SECONDS NOP-RATE   prints a line of the stopwatch's conditions, then one for
                                       each case: the cycles of a call, their spread over the
                                       passes, and whether some pass had the core to itself
     measure profile                   prints a line of sampled addresses for each case
     measure clock                     prints the hertz of the core, and reads nothing */
#include "data.h"
#include "profile.h"

#include "tool/timing/stopwatch.h"

#include <errno.h>
#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ABNORMAL = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW };

typedef struct subject {
  const timed_data *data;
  timed_case *one;
  int exceptions;
} subject;

static void prepare(void *context, uint32_t pass) {
  subject *it = context;
  timed_place_arrays(it->data, it->one, pass);
  feclearexcept(ABNORMAL);
}

static void run(void *context, uint64_t calls) {
  subject *it = context;
  it->one->call(it->one->arguments, calls);
  it->exceptions |= fetestexcept(ABNORMAL);
}

static void show_progress(void *context, double done) {
  int *shown = context;
  int percent = (int)(100 * done);
  if (percent != *shown)
    fprintf(stderr, percent < 100 ? "%3d%%\b\b\b\b" : "    \b\b\b\b", percent);
  *shown = percent;
}

static bool time_cases(pm_arena *arena, const timed_data *data, const timed_cases *cases,
                       pm_schedule schedule, pm_error *error) {
  subject *subjects = PM_NEW(arena, subject, cases->count);
  pm_trial *trials = PM_NEW(arena, pm_trial, cases->count);
  for (uint32_t i = 0; i < cases->count; i++) {
    subjects[i] = (subject){.data = data, .one = &cases->at[i]};
    trials[i] = (pm_trial){.run = run, .prepare = prepare, .context = &subjects[i]};
  }
  int shown = -1;
  schedule.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
  schedule.context = &shown;
  pm_circumstances seen = pm_time_trials(arena, trials, cases->count, &schedule);
  printf("%.6g %.3f %.3f\n", seen.clock_hertz, seen.nops_per_cycle, seen.busy_share);
  for (uint32_t i = 0; i < cases->count; i++) {
    if (subjects[i].exceptions)
      return PM_FAIL(error, "%s: its data did not stay finite and normal", cases->at[i].kernel);
    printf("%.7g %.4f %d\n", trials[i].cycles, trials[i].spread, trials[i].undisturbed);
  }
  return true;
}

static bool profile_cases(const timed_data *data, const timed_cases *cases, pm_error *error) {
  PM_EACH(one, *cases) {
    timed_place_arrays(data, one, 0);
    if (!timed_print_profile(one, error))
      return false;
  }
  return true;
}

static bool stay_on_this_cpu(pm_error *error) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  return sched_setaffinity(0, sizeof cpus, &cpus) == 0 ||
         PM_FAIL(error, "cannot stay on one CPU: %s", strerror(errno));
}

static bool measure(pm_arena *arena, int argc, char **argv, pm_error *error) {
  if (argc == 2 && pm_equal(argv[1], "clock"))
    return printf("%.6g\n", pm_measure_clock(arena)) > 0;
  bool profiling = argc == 2 && pm_equal(argv[1], "profile");
  pm_schedule schedule = {0};
  if (argc == 4)
    schedule = (pm_schedule){.passes = (uint32_t)strtoul(argv[1], NULL, 10),
                             .pass_seconds = strtod(argv[2], NULL),
                             .patience = 1,
                             .nops_per_cycle = strtod(argv[3], NULL)};
  if (!profiling && !(schedule.passes > 0 && schedule.pass_seconds > 0))
    return PM_FAIL(error, "usage: measure clock; or, with the cases as input, "
                          "measure PASSES SECONDS NOP-RATE | profile");
  timed_cases cases = {0};
  timed_data data = {0};
  /* An OpenMP library looks for its CPUs when it is loaded. */
  if (!timed_read_cases(arena, stdin, &cases, error) || !stay_on_this_cpu(error) ||
      !timed_map_data(arena, &cases, &data, error))
    return false;
  return profiling ? profile_cases(&data, &cases, error)
                   : time_cases(arena, &data, &cases, schedule, error);
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_error error;
  bool done = measure(&arena, argc, argv, &error);
  if (!done)
    fprintf(stderr, "measure: %s\n", error.message);
  pm_arena_release(&arena);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
