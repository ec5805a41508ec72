/* Times code in core cycles, without counters, on a host that other work disturbs. */
#ifndef PM_TOOL_TIMING_STOPWATCH_H
#define PM_TOOL_TIMING_STOPWATCH_H

#include "base/text.h"

/* Code to be timed, and the result. */
typedef struct pm_trial {
  void (*run)(void *context, uint64_t calls);    /* does its work CALLS times */
  void (*prepare)(void *context, uint32_t pass); /* before each pass, untimed; may be NULL */
  void *context;
  double cycles;    /* of one call on the undisturbed machine */
  double spread;    /* the share by which the median pass was slower than that */
  bool undisturbed; /* some pass was quiet, or too long to tell */
} pm_trial;

typedef struct pm_schedule {
  uint32_t passes;
  double pass_seconds; /* for each trial; a pass has at least one sample */
  /* Called after each trial of each pass with the share that is done; may be NULL. */
  void (*progress)(void *context, double done);
  void *context;
  double patience;       /* the share by which the run may grow to make up for disturbed passes */
  double nops_per_cycle; /* of the undisturbed core, if an earlier run saw it; else 0 */
} pm_schedule;

/* What the probes between the samples saw. */
typedef struct pm_circumstances {
  double clock_hertz;    /* the median */
  double nops_per_cycle; /* on the undisturbed core */
  double quiet_share;    /* of the samples */
  double busy_share;     /* of them, in which another thread clearly shared the core */
} pm_circumstances;

/* A core that issues less than this share of its NOPs has a busy sibling thread. */
#define PM_BUSY_SIBLING 0.8

/* Times the COUNT TRIALS in turn, pass after pass.  A sweep through memory slows what follows it
   for some milliseconds, so give such trials a call of their own. */
pm_circumstances pm_time_trials(pm_arena *arena, pm_trial *trials, uint32_t count,
                                const pm_schedule *schedule);

/* Returns the rate of the clock, from some hundredths of a second of work. */
double pm_measure_clock(pm_arena *arena);

/* Returns the seconds since some fixed moment. */
double pm_now(void);

#endif
