/* Reads a profile of `perf record`, through `perf script`, which knows every version of the format
   and unwinds the stacks. */
#ifndef PM_TOOL_PROFILE_SAMPLES_H
#define PM_TOOL_PROFILE_SAMPLES_H

#include "base/text.h"

/* A file that the profiled program had mapped. */
typedef struct pm_mapped_file {
  const char *path;
  const char *build_id; /* in hexadecimal; NULL if the profile lacks it */
} pm_mapped_file;

/* Offered the frames of a sample from the innermost outwards, each as an OFFSET in a FILE, until it
   returns true.  FILE is the same object for all the frames in one file. */
typedef bool pm_frame_taker(void *context, const pm_mapped_file *file, uint64_t offset,
                            double period);

typedef struct pm_sample_totals {
  double samples, period;
  bool timer; /* periods are nanoseconds */
} pm_sample_totals;

/* Reads PATH, which is a profile or what `perf script` prints of one.  Samples in the kernel are
   counted but not offered.  Returns false after reporting why it cannot. */
bool pm_read_samples(pm_arena *arena, const char *path, pm_frame_taker *take, void *context,
                     pm_sample_totals *totals);

#endif
