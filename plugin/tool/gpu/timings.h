/* A table of measured times, for perfmodel gpu-train. */
#ifndef PM_TOOL_GPU_TIMINGS_H
#define PM_TOOL_GPU_TIMINGS_H

#include "base/text.h"

/* Those from BLOCK to before SECONDS describe the plan. */
typedef enum pm_timing_column {
  PM_TIMING_KERNEL,
  PM_TIMING_BINARY,
  PM_TIMING_LOOP,
  PM_TIMING_GPU,
  PM_TIMING_SIZES,
  PM_TIMING_BLOCK,
  PM_TIMING_REGISTERS,
  PM_TIMING_CELLS,
  PM_TIMING_DEPTH,
  PM_TIMING_GHOST,
  PM_TIMING_STORAGE,
  PM_TIMING_SECONDS,
  PM_TIMING_COLUMNS
} pm_timing_column;

extern const char *const pm_timing_column_names[PM_TIMING_COLUMNS];

typedef struct pm_timed_row {
  uint32_t line;
  const char *fields[PM_TIMING_COLUMNS]; /* NULL if absent or empty */
  double seconds;
} pm_timed_row;

typedef PM_ARRAY(pm_timed_row) pm_timed_rows;

/* Reads the CSV file PATH.  Every row has a binary, a loop, a block and a positive time. */
bool pm_read_timings(pm_arena *arena, const char *path, pm_timed_rows *timings, pm_error *error);

#endif
