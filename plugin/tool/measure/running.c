/* Compiles the rebuilt program, and times it in a process of its own: facts that are wrong, or
   instructions that this host lacks, then end only that. */
#include "tool/measure/measure.h"

#include "tool/timing/stopwatch.h"

#include "base/number.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_PASSES = 24, PATIENT_SECONDS = 60, PATIENT_RUNS = 30 };
static const double longest_vouched_seconds = 1e-3;
static const double least_core_share = 0.9;
static const double usable_memory_share = 0.6;

static bool vectorised_p(const char *remarks, uint32_t last_line) {
  for (const char *at = remarks; (at = strstr(at, "loop.c:")); at++) {
    const char *found = strstr(at, "loop vectorized");
    if (found && found < at + strcspn(at, "\n") &&
        strtoul(at + strlen("loop.c:"), NULL, 10) <= last_line)
      return true;
  }
  return false;
}

bool pm_build_program(const pm_workshop *shop, const char *program, uint32_t last_line,
                      const pm_row *row, const char *compiler, pm_built *built) {
  pm_arena *arena = shop->arena;
  const char *source = pm_workshop_write(shop, "loop.c", program);
  const char *version = row->stored->unit->compiler;
  if (!source)
    return false;
  *built = (pm_built){.library = pm_workshop_path(shop, "loop.so")};
  pm_strings words = {0};
  pm_strings flags = pm_recipe_of(arena, row).flags;
  *PM_PUSH(arena, words) =
      compiler ? compiler : pm_format(arena, "gcc-%lu", version ? strtoul(version, NULL, 10) : 0);
  PM_APPEND(arena, words, flags);
  const char *const rest[] = {
      "-w", "-fopt-info-vec-optimized", "-shared", "-fPIC", source, "-o", built->library, "-lm",
      NULL};
  for (size_t i = 0; i < PM_COUNT_OF(rest); i++)
    *PM_PUSH(arena, words) = rest[i];
  pm_outcome outcome = pm_workshop_run(shop, words.at);
  if (!outcome.started && !compiler) {
    words.at[0] = "gcc";
    outcome = pm_workshop_run(shop, words.at);
  }
  built->compiler = words.at[0];
  built->vectorised = vectorised_p(outcome.errors, last_line);
  return outcome.succeeded ||
         PM_COMPLAIN("%s %s: %s",
                     outcome.started ? "the rebuilt loop does not compile with" : "cannot run",
                     built->compiler, outcome.errors);
}

/* What the child leaves for its parent. */
typedef struct report {
  double bytes, iterations;
  pm_trial trial;
  pm_circumstances conditions;
  char problem[256];
  bool done;
} report;

static void refill(void *fill, uint32_t pass) {
  (void)pass;
  (*(void (**)(void))fill)();
}

static void run_child(const pm_specimen *specimen, const pm_built *built, double seconds,
                      const pm_measurement *setting, report *out) {
  pm_arena *arena = specimen->arena;
  void *library = dlopen(built->library, RTLD_NOW);
  double (*prepare)(const long long *, double) = NULL;
  void (*count)(long long *) = NULL;
  void (*fill)(void) = NULL;
  if (library) {
    *(void **)&prepare = dlsym(library, "perfmodel_prepare");
    *(void **)&count = dlsym(library, "perfmodel_count");
    *(void **)&fill = dlsym(library, "perfmodel_fill");
    *(void **)&out->trial.run = dlsym(library, "perfmodel_run");
  }
  if (!prepare || !count || !fill || !out->trial.run) {
    snprintf(out->problem, sizeof out->problem, "%s", dlerror());
    return;
  }
  long long *integers = PM_NEW(arena, long long, specimen->bench.integers.count);
  for (uint32_t i = 0; i < specimen->bench.integers.count; i++)
    integers[i] = (long long)setting->integers[i];
  out->bytes = prepare(integers, usable_memory_share * (double)sysconf(_SC_PHYS_PAGES) *
                                     (double)sysconf(_SC_PAGESIZE));
  if (out->bytes < 0) {
    snprintf(out->problem, sizeof out->problem,
             "its data takes %.3g GB, too much for this host; give smaller sizes with -D",
             -out->bytes / 1e9);
    return;
  }
  long long *counts = PM_NEW(arena, long long, specimen->routine->nest.loops.count);
  double start = pm_now();
  count(counts);
  double once = pm_now() - start;
  out->iterations = (double)counts[setting->unit - specimen->routine->first_loop];
  double passes = floor(pm_max(1, pm_min(MAX_PASSES, seconds / (2 * once))));
  out->trial.context = (void *)&fill;
  out->trial.prepare = once < seconds / MAX_PASSES / MAX_PASSES ? refill : NULL;
  double wall = pm_now();
  clock_t used = clock();
  out->conditions = pm_time_trials(
      arena, &out->trial, 1,
      &(pm_schedule){.passes = (uint32_t)passes, .pass_seconds = seconds / passes, .patience = 1});
  /* A run that is too long for the stopwatch to vouch for must have had the core to itself. */
  if (once > longest_vouched_seconds &&
      (double)(clock() - used) / CLOCKS_PER_SEC < least_core_share * (pm_now() - wall))
    out->trial.undisturbed = false;
  out->done = true;
}

static const char *failure_of(pm_arena *arena, const report *out, int status) {
  if (out->problem[0])
    return pm_copy_string(arena, out->problem);
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGILL)
    return "this host lacks instructions that its flags allow";
  if (signal == SIGALRM)
    return "it did not end in time on made-up data";
  if (!out->done)
    return pm_format(arena, "it failed on made-up data (%s)",
                     signal ? strsignal(signal) : "no result");
  return out->iterations > 0 ? NULL : "it makes no iterations at these sizes, on made-up data";
}

const char *pm_time_specimen(const pm_specimen *specimen, const pm_built *built, double seconds,
                             pm_measurement *result) {
  report *out = mmap(NULL, sizeof *out, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (out == MAP_FAILED)
    return strerror(errno);
  fflush(NULL);
  pid_t child = fork();
  if (!child) {
    alarm((unsigned)pm_min(
        PATIENT_SECONDS + 3 * seconds + PATIENT_RUNS * pm_max(0, result->seconds), INT32_MAX));
    run_child(specimen, built, seconds, result, out);
    _exit(0);
  }
  int status = 0;
  const char *problem = child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0
                            ? strerror(errno)
                            : failure_of(specimen->arena, out, status);
  if (!problem) {
    result->iterations = out->iterations;
    result->measured = out->trial.cycles / out->iterations;
    result->spread = out->trial.spread;
    result->undisturbed = out->trial.undisturbed;
    result->clock_hertz = out->conditions.clock_hertz;
    result->seconds = out->trial.cycles / result->clock_hertz;
    result->data_bytes = out->bytes;
  }
  munmap(out, sizeof *out);
  return problem;
}
