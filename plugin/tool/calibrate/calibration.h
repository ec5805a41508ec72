/* What the parts of `perfmodel calibrate` share.  Each part first asks for its timings, so that all
   of them can take turns through the whole run, and then reads the results into the machine. */
#ifndef PM_TOOL_CALIBRATE_CALIBRATION_H
#define PM_TOOL_CALIBRATE_CALIBRATION_H

#include "tool/timing/stopwatch.h"
#include "tool/calibrate/probes.h"

#include "machine/machine.h"

/* A sweep through memory disturbs the timings after it, so there are two batches. */
typedef enum pm_batch { PM_IN_CACHE, PM_IN_MEMORY, PM_BATCHES } pm_batch;

typedef struct pm_request {
  pm_trial trial;
  double units;  /* of work in one call */
  double cycles; /* the result, for one unit */
} pm_request;

typedef struct pm_calibration {
  pm_arena *arena;
  pm_machine *machine; /* starts as the nearest shipped one */
  pm_probes probes;
  char *block; /* touched memory, several times the size of the caches */
  size_t block_bytes;
  size_t cursor; /* in the block, at the data that was used longest ago */
  PM_ARRAY(pm_request *) requests[PM_BATCHES];
} pm_calibration;

/* Asks for TRIAL to be timed; returns where the cycles of each of its UNITS will be. */
const double *pm_ask(pm_calibration *calibration, pm_batch batch, pm_trial trial, double units);

/* Returns a working set that LEVEL holds and the level before it does not. */
size_t pm_bytes_for_level(const pm_calibration *calibration, uint32_t level);
/* Returns BYTES of the block that no cache holds. */
char *pm_cold_bytes(pm_calibration *calibration, size_t bytes);

/* Returns CYCLES to three digits; unset if it is not positive. */
pm_duration pm_measured_time(double cycles);
pm_bandwidth pm_measured_bandwidth(double bytes_per_cycle);

/* The parts: core.c, links.c, edges.c and misses.c.  They are read in this order. */
struct pm_core_timings *pm_ask_core(pm_calibration *calibration);
void pm_read_core(pm_calibration *calibration, const struct pm_core_timings *timings);
struct pm_link_timings *pm_ask_links(pm_calibration *calibration);
void pm_read_links(pm_calibration *calibration, const struct pm_link_timings *timings);
struct pm_edge_timings *pm_ask_edges(pm_calibration *calibration);
void pm_read_edges(pm_calibration *calibration, const struct pm_edge_timings *timings);
struct pm_miss_timings *pm_ask_misses(pm_calibration *calibration);
void pm_read_misses(pm_calibration *calibration, const struct pm_miss_timings *timings);

/* Asks for the cycles that PROBE takes for 64 bytes of each array, with BYTES in all of them; or
   in memory, if BYTES is 0.  Without PROBE, it is the busy sweep with ROUNDS (sweeps.c). */
const double *pm_ask_sweep(pm_calibration *calibration, const pm_stream_probe *probe, size_t bytes,
                           uint32_t rounds);
/* The context of such a trial. */
typedef struct pm_sweep {
  pm_calibration *calibration;
  const pm_stream_probe *probe;
  uint32_t rounds, arrays;
  size_t bytes; /* of each array */
  char *start;  /* NULL in memory */
} pm_sweep;

/* Spreads the ARRAYS over the memory at START, each with BYTES, at different page offsets.  They
   take at most PM_SWEEP_SLACK more than their bytes. */
void pm_place_arrays(char *start, size_t bytes, char *arrays[PM_PROBE_STREAMS]);
enum { PM_SWEEP_SLACK = 32 << 10, PM_SWEEP_UNIT = 64 };

#endif
