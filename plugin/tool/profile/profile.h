/* Charges the samples of a profile to loops and functions, by address. */
#ifndef PM_TOOL_PROFILE_PROFILE_H
#define PM_TOOL_PROFILE_PROFILE_H

#include "tool/loops/rows.h"

#include "program/measured/measured.h"

/* Sets `measured` in ROWS, which have their facts and are in the order of pm_list_rows.  Returns
   false after reporting why it cannot. */
bool pm_apply_profile(pm_arena *arena, const char *path, pm_rows *rows);

/* ---- sites.c ---- */

/* Sets RUN to all the samples of the profile PATH, of which some must be in BINARIES.  Returns
   false after reporting why it cannot. */
bool pm_sample_program(pm_arena *arena, const char *path, const pm_binaries *binaries,
                       pm_sampled_run *run);

/* ---- samples.c ---- */

/* A file that the profiled program had mapped. */
typedef struct pm_mapped_file {
  const char *path;
  const char *build_id; /* in hexadecimal; NULL if the profile lacks it */
} pm_mapped_file;

#define PM_NO_OFFSET UINT64_MAX

typedef struct pm_sampled_frame {
  long thread;
  const pm_mapped_file *file; /* the same object for all the frames in one; NULL for the kernel */
  uint64_t offset;            /* in that; PM_NO_OFFSET if no mapping tells */
} pm_sampled_frame;

/* Is given the frames of a sample, the innermost first, until it returns true or has had one in the
   kernel.  *BIN starts as 0; it may set that to 1 + the bin of the sample. */
typedef bool pm_bin_finder(void *context, const pm_sampled_frame *frame, uint32_t *bin);

typedef PM_ARRAY(pm_tally) pm_tallies;

typedef struct pm_histogram {
  pm_tallies bins; /* up to the last that has had a sample */
  pm_tally total;  /* with the samples that have no bin */
  bool timer;      /* periods are nanoseconds */
} pm_histogram;

/* Reads PATH, which is a profile or what `perf script` prints of one.  Returns false after
   reporting why it cannot. */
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
