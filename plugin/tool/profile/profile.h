/* Charges the samples of a profile to loops, by address. */
#ifndef PM_TOOL_PROFILE_PROFILE_H
#define PM_TOOL_PROFILE_PROFILE_H

#include "tool/loops/rows.h"

/* Sets `measured` in ROWS, which have their facts and are in the order of pm_list_rows.  Returns
   false after reporting why it cannot. */
bool pm_apply_profile(pm_arena *arena, const char *path, pm_rows *rows);

/* ---- samples.c ---- */

/* A file that the profiled program had mapped. */
typedef struct pm_mapped_file {
  const char *path;
  const char *build_id; /* in hexadecimal; NULL if the profile lacks it */
} pm_mapped_file;

/* Returns 1 + the bin for the code at OFFSET in FILE, or 0 if it has none.  FILE is the same object
   for all the frames in one file. */
typedef uint32_t pm_bin_finder(void *context, const pm_mapped_file *file, uint64_t offset);

typedef struct pm_tally {
  double samples, period;
} pm_tally;

typedef struct pm_histogram {
  uint32_t count; /* of the bins; set by the caller */
  pm_tally *bins;
  pm_tally total; /* with the samples that have no bin, as in the kernel */
  bool timer;     /* periods are nanoseconds */
} pm_histogram;

/* Reads PATH, which is a profile or what `perf script` prints of one.  A sample goes to the bin of
   its innermost frame that has one.  Returns false after reporting why it cannot. */
bool pm_read_samples(pm_arena *arena, const char *path, pm_bin_finder *find, void *context,
                     pm_histogram *histogram);

/* ---- events.c ---- */

/* How well an event stands for the time of a program, the worst first. */
typedef enum pm_event_kind {
  PM_EVENT_KERNEL, /* it is sampled only there */
  PM_EVENT_OTHER,
  PM_EVENT_CYCLES,
  PM_EVENT_TIMER /* its periods are nanoseconds */
} pm_event_kind;

typedef struct pm_event {
  const char *name;
  pm_event_kind kind;
} pm_event;

/* Set `arena`, and zero the rest. */
typedef struct pm_events {
  pm_arena *arena;
  PM_KEYED(pm_event) all; /* in the order of their first mention */
} pm_events;

/* Returns 1 + the position of the event that perf calls NAME, which is added if it is new. */
uint32_t pm_event_number(pm_events *events, const char *name);

/* Whether the event with the number A is to count rather than that with the number B. */
bool pm_better_event_p(const pm_events *events, uint32_t a, uint32_t b);

#endif
