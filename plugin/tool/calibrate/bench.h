/* What the timings of the kernel (system.c) and of OpenMP teams (teams.c) share. */
#ifndef PM_TOOL_CALIBRATE_BENCH_H
#define PM_TOOL_CALIBRATE_BENCH_H

#include "tool/calibrate/calibration.h"

enum { PM_FRESH_BYTES = 64 << 20 };

struct pm_bench {
  pm_arena *arena;
  double pages; /* in PM_FRESH_BYTES */
  pm_numbers samples[PM_TIMED_KINDS];
  struct pm_team *team;
  pm_system_timings timings;
};

/* Returns the seconds on the clock that KIND is timed by. */
double pm_now_for(pm_timed_kind kind);
/* Notes the time since *START for each of its UNITS, and starts again. */
void pm_lap(pm_bench *b, pm_timed_kind kind, double *start, double units);
/* Returns NULL if there is no such memory. */
char *pm_map_fresh(size_t bytes, int advice);
void pm_touch_lines(char *start, size_t bytes);

/* Returns a team for the CPUS, in the arena of BENCH; NULL without an OpenMP library. */
struct pm_team *pm_open_team(pm_bench *bench, const pm_indices *cpus);
/* Adds a sample of each kind that it can time. */
void pm_time_team(struct pm_team *team);

#endif
