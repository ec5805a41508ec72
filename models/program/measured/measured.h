/* A profile of a run, set beside the prediction for it. */
#ifndef PM_PROGRAM_MEASURED_MEASURED_H
#define PM_PROGRAM_MEASURED_MEASURED_H

#include "base/map.h"
#include "program/count/count.h"
#include "program/time/times.h"

typedef struct pm_tally {
  double samples, period;
} pm_tally;

/* An executable or library that the run had mapped. */
typedef struct pm_sampled_file {
  const char *path;
  bool own;       /* some of its functions have notes */
  pm_map defines; /* the hashes of the symbols of its functions */
} pm_sampled_file;

/* A run of instructions, or all those of a file that have no name. */
typedef struct pm_site {
  const pm_sampled_file *file;      /* NULL for the kernel */
  pm_strings symbols;               /* of the function around it */
  const pm_stored_function *stored; /* that function, if it has a note */
  const pm_extent *extent;          /* the innermost of its machine loops there, or NULL */
  bool stub;                        /* it leads to another file */
} pm_site;

typedef struct pm_site_tally {
  const pm_site *site;
  const pm_site *caller; /* the nearest with a note, if SITE has none and a call chain tells */
  long thread;
  pm_tally tally;
} pm_site_tally;

typedef struct pm_sampled_run {
  PM_ARRAY(pm_site_tally) tallies;
  bool timer; /* periods are nanoseconds */
} pm_sampled_run;

/* Each sample is in one of these. */
typedef enum pm_run_part {
  PM_RUN_PREDICTED, /* the program's functions and loops that have a time */
  PM_RUN_LIBRARY,   /* library routines that have a cost */
  PM_RUN_KERNEL,
  PM_RUN_NOT_RUN,  /* code that was predicted not to run */
  PM_RUN_NO_FACTS, /* code in the program's files that has no skeleton and no cost */
  PM_RUN_NO_COST,  /* code in other files that has no cost */
  PM_RUN_PARTS
} pm_run_part;

extern const char *const pm_run_part_names[PM_RUN_PARTS];

/* Samples that have no predicted time to stand beside. */
typedef struct pm_stray {
  pm_run_part part;
  const char *name;     /* of the function; NULL if it has none */
  const pm_place *loop; /* may be NULL */
  const char *binary;
  pm_tally tally;
} pm_stray;

typedef struct pm_measured_code {
  pm_tally own;             /* in its instructions; for a function, with those of its loops */
  pm_tally libraries;       /* in what it calls and has no note, as far as call chains tell */
  double predicted_seconds; /* for the same instructions as `own` */
  int function;             /* of a loop: the one in which it is written, or -1 */
} pm_measured_code;

typedef struct pm_measured_run {
  uint32_t threads; /* that have samples in the program's files; those of one are counted */
  bool timer;
  pm_tally total, parts[PM_RUN_PARTS];
  double share_with_cost; /* of the samples outside the kernel; NaN if there are none */
  pm_measured_code *functions, *loops, *libraries; /* by those of the prediction */
  PM_ARRAY(pm_stray) strays;                       /* the most time first */
} pm_measured_run;

/* The result lives in ARENA. */
pm_measured_run pm_measure_run(pm_arena *arena, pm_linkage *linkage, const pm_program_time *time,
                               const pm_sampled_run *samples);

/* Returns NaN if the profile's event is no timer. */
double pm_measured_seconds(const pm_measured_run *run, pm_tally tally);

#endif
