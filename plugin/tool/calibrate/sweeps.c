/* Runs the stream probes over a working set of a given size.  In memory, each call takes the next
   64 MiB of the block: long enough to meet the other guests' traffic as a program would, and no
   longer however large the caches are. */
#include "tool/calibrate/calibration.h"

enum { PAGE = 4096, STAGGER = 320, COLD_BYTES = 64 << 20, BUSY_ARRAYS = 3, PLACES = 16 };

static size_t whole_pages(size_t bytes) {
  return (bytes + PAGE - 1) / PAGE * PAGE;
}

void pm_place_arrays(char *start, size_t bytes, char *arrays[PM_PROBE_STREAMS]) {
  for (size_t k = 0; k < PM_PROBE_STREAMS; k++)
    arrays[k] = start + k * (whole_pages(bytes) + STAGGER);
}

static size_t span_of(const pm_sweep *s) {
  return s->arrays * whole_pages(s->bytes) + PAGE;
}

/* Which sets of a cache a page falls in is chance, so each pass gets other pages. */
static void move_sweep(void *context, uint32_t pass) {
  pm_sweep *s = context;
  size_t room = s->calibration->block_bytes - span_of(s);
  s->start = s->calibration->block + room / PLACES / PAGE * PAGE * (pass % PLACES);
}

static void run_sweep(void *context, uint64_t calls) {
  const pm_sweep *s = context;
  char *arrays[PM_PROBE_STREAMS];
  for (uint64_t call = 0; call < calls; call++) {
    if (!s->start || !call)
      pm_place_arrays(s->start ? s->start : pm_cold_bytes(s->calibration, span_of(s)), s->bytes,
                      arrays);
    if (s->probe)
      s->probe->sweep(arrays, s->bytes);
    else
      pm_probe_busy_sweep(arrays, s->bytes, s->rounds);
  }
}

const double *pm_ask_sweep(pm_calibration *calibration, const pm_stream_probe *probe, size_t bytes,
                           uint32_t rounds) {
  pm_sweep *s = PM_NEW(calibration->arena, pm_sweep, 1);
  *s = (pm_sweep){.calibration = calibration, .probe = probe, .rounds = rounds};
  s->arrays = probe ? probe->reads + probe->writes + probe->updates : BUSY_ARRAYS;
  s->bytes = (bytes ? bytes : COLD_BYTES) / s->arrays / PM_PROBE_STEP_BYTES * PM_PROBE_STEP_BYTES;
  bool cached =
      bytes && bytes <= pm_bytes_for_level(calibration, pm_cache_count(calibration->machine) - 1);
  return pm_ask(calibration, cached ? PM_IN_CACHE : PM_IN_MEMORY,
                (pm_trial){.run = run_sweep, .prepare = bytes ? move_sweep : NULL, .context = s},
                (double)s->bytes / PM_SWEEP_UNIT);
}
