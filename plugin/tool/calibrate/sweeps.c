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

static size_t span_of(const pm_timed_sweep *s) {
  return s->arrays * whole_pages(s->bytes) + PAGE;
}

/* Which sets of a cache a page falls in is chance, so each pass gets other pages. */
static void move_sweep(void *context, uint32_t pass) {
  pm_timed_sweep *s = context;
  size_t room = s->calibration->block_bytes - span_of(s);
  s->start = s->calibration->block + room / PLACES / PAGE * PAGE * (pass % PLACES);
}

static void run_sweep(void *context, uint64_t calls) {
  const pm_timed_sweep *s = context;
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

/* Each call updates one array in L2 again and again, with the rows of another from memory. */
static void run_mixed(void *context, uint64_t calls) {
  const pm_timed_sweep *s = context;
  for (; calls; calls--) {
    char *row = pm_cold_bytes(s->calibration, COLD_BYTES);
    for (size_t i = 0; i < COLD_BYTES / s->bytes; i++)
      s->probe->sweep((char *[PM_PROBE_STREAMS]){row + i * s->bytes, s->start}, s->bytes);
  }
}

static void ask_mixed(pm_calibration *calibration, double *cycles, const pm_stream_probe *probe) {
  pm_timed_sweep *s = PM_NEW(calibration->arena, pm_timed_sweep, 1);
  size_t bytes = whole_pages(pm_bytes_for_level(calibration, 1) / 2);
  char *room = pm_alloc(calibration->arena, bytes + PAGE + STAGGER, 1);
  *s = (pm_timed_sweep){calibration, probe, .bytes = bytes,
                        .start = room + -(uintptr_t)room % PAGE + STAGGER};
  pm_ask(calibration, cycles, PM_IN_MEMORY, (pm_trial){.run = run_mixed, .context = s},
         (double)(COLD_BYTES - COLD_BYTES % bytes) / PM_SWEEP_UNIT);
}

/* The arrays have BYTES in all, or lie in memory if that is 0. */
static void ask_sweep(pm_calibration *calibration, double *cycles, const pm_stream_probe *probe,
                      size_t bytes, uint32_t rounds) {
  pm_timed_sweep *s = PM_NEW(calibration->arena, pm_timed_sweep, 1);
  *s = (pm_timed_sweep){.calibration = calibration, .probe = probe, .rounds = rounds};
  s->arrays = probe ? probe->reads + probe->writes + probe->updates : BUSY_ARRAYS;
  s->bytes = (bytes ? bytes : COLD_BYTES) / s->arrays / PM_PROBE_STEP_BYTES * PM_PROBE_STEP_BYTES;
  bool cached =
      bytes && bytes <= pm_bytes_for_level(calibration, pm_cache_count(calibration->machine) - 1);
  pm_ask(calibration, cycles, cached ? PM_IN_CACHE : PM_IN_MEMORY,
         (pm_trial){.run = run_sweep, .prepare = bytes ? move_sweep : NULL, .context = s},
         (double)s->bytes / PM_SWEEP_UNIT);
}

static void ask_links(pm_calibration *calibration, pm_link_timings *t) {
  uint32_t caches = pm_cache_count(calibration->machine);
  for (; t->count < calibration->probes.stream_count; t->count++) {
    const pm_stream_probe *probe = &calibration->probes.streams[t->count];
    pm_mix_timings *mix = &t->mixes[t->count];
    *mix = (pm_mix_timings){probe->reads, probe->writes, probe->updates,
                            .access_bytes = probe->access_bytes};
    if (probe->reads == 1 && probe->updates == 1)
      ask_mixed(calibration, &mix->mixed, probe);
    for (uint32_t level = 0; level <= caches; level++)
      ask_sweep(calibration, &mix->cycles[level], probe,
                level < caches ? pm_bytes_for_level(calibration, level) : 0, 0);
  }
  for (int step = 0; step < PM_BUSY_STEPS; step++) {
    uint32_t rounds = pm_busy_rounds(step);
    ask_sweep(calibration, &t->busy_in_l1[step], NULL, pm_bytes_for_level(calibration, 0), rounds);
    ask_sweep(calibration, &t->busy_in_cache[step], NULL,
              pm_bytes_for_level(calibration, caches - 1), rounds);
    ask_sweep(calibration, &t->busy_in_memory[step], NULL, 0, rounds);
  }
}

static void ask_edge(pm_calibration *calibration, uint32_t level, pm_edge_timings *t) {
  const pm_stream_probe *read = calibration->probes.streams;
  bool last = level + 1 == pm_cache_count(calibration->machine);
  size_t end = last ? calibration->block_bytes / 2 : pm_bytes_for_level(calibration, level + 1);
  for (size_t bytes = pm_bytes_for_level(calibration, level);
       bytes < end && t->count + 1 < PM_MAX_SWEEPS; bytes = (size_t)((double)bytes * M_SQRT2) + 1) {
    t->bytes[t->count] = (double)bytes;
    ask_sweep(calibration, &t->cycles[t->count++], read, bytes, 0);
  }
  t->bytes[t->count] = (double)end;
  ask_sweep(calibration, &t->cycles[t->count++], read, last ? 0 : end, 0);
}

void pm_ask_sweeps(pm_calibration *calibration) {
  ask_links(calibration, &calibration->timings.links);
  /* L1 keeps its nominal edge. */
  for (uint32_t level = 1; level < pm_cache_count(calibration->machine); level++)
    ask_edge(calibration, level, &calibration->timings.edges[level]);
}
