/* Each thread sweeps its own part of the block, and counts what it finishes within each of a series
   of time slots that all threads share.  The slots take the mixes in turn; a mix gets its best. */
#include "tool/calibrate/calibration.h"
#include "tool/host/topology.h"

#include <pthread.h>

enum { ROUNDS = 5, SLOTS = ROUNDS * PM_MIXES, STEP_BYTES = 64 << 10 };
static const double start_delay_seconds = 0.05;
static const double settling_share = 0.25; /* of a slot, while the caches empty of the mix before */

typedef struct worker {
  pthread_t thread;
  const pm_stream_probe *const *probes;
  uint32_t cpu;
  char *part;
  size_t array_bytes;
  double start, slot_seconds;
  double steps[SLOTS];
} worker;

static void *work(void *context) {
  worker *w = context;
  char *arrays[PM_PROBE_STREAMS];
  pm_bind_to(w->cpu);
  for (size_t at = 0;; at = at + 2 * (size_t)STEP_BYTES <= w->array_bytes * PM_PROBE_STREAMS
                                ? at + STEP_BYTES
                                : 0) {
    double slot = pm_max(0, (pm_now() - w->start) / w->slot_seconds);
    if (slot >= SLOTS)
      return NULL;
    const pm_stream_probe *probe = w->probes[(int)slot % PM_MIXES];
    size_t count = probe->reads + probe->writes + probe->updates;
    size_t bytes = w->array_bytes * (PM_PROBE_STREAMS / count) / STEP_BYTES * STEP_BYTES;
    pm_place_arrays(w->part + at % bytes, bytes, arrays);
    probe->sweep(arrays, STEP_BYTES);
    w->steps[(int)slot] += slot - floor(slot) >= settling_share;
  }
}

static const pm_stream_probe *find_probe(const pm_probes *probes, uint32_t reads, uint32_t writes,
                                         uint32_t updates) {
  const pm_stream_probe *probe = probes->streams;
  while (probe->reads != reads || probe->writes != writes || probe->updates != updates)
    probe++;
  return probe;
}

uint32_t pm_measure_saturation(pm_calibration *calibration, const pm_indices *cpus,
                               double seconds) {
  const pm_probes *all = &calibration->probes;
  const pm_stream_probe *probes[PM_MIXES] = {[PM_MIX_LOAD] = find_probe(all, 4, 0, 0),
                                             [PM_MIX_TRIAD] = find_probe(all, 3, 1, 0),
                                             [PM_MIX_COPY] = find_probe(all, 1, 1, 0),
                                             [PM_MIX_UPDATE] = find_probe(all, 0, 0, 2)};
  const size_t least_part = (size_t)PM_PROBE_STREAMS * STEP_BYTES + PM_SWEEP_SLACK;
  uint32_t count =
      (uint32_t)pm_min(cpus->count, (double)calibration->block_bytes / (double)(2 * least_part));
  size_t part = calibration->block_bytes / count / STEP_BYTES * STEP_BYTES;
  worker *workers = PM_NEW(calibration->arena, worker, count);
  double start = pm_now() + start_delay_seconds;
  uint32_t started = 0;
  for (; started < count; started++) {
    workers[started] = (worker){.probes = probes,
                                .cpu = cpus->at[started],
                                .part = calibration->block + started * part,
                                .array_bytes = (part - PM_SWEEP_SLACK) / PM_PROBE_STREAMS,
                                .start = start,
                                .slot_seconds = seconds / SLOTS};
    if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0)
      break;
  }
  double steps[SLOTS] = {0};
  for (worker *w = workers; w < workers + started; w++) {
    pthread_join(w->thread, NULL);
    for (int slot = 0; slot < SLOTS; slot++)
      steps[slot] += w->steps[slot];
  }
  for (int mix = 0; mix < PM_MIXES; mix++) {
    double best = 0;
    for (int slot = mix; slot < SLOTS; slot += PM_MIXES)
      best = pm_max(best, steps[slot]);
    double arrays = probes[mix]->reads + 2.0 * (probes[mix]->writes + probes[mix]->updates);
    double bandwidth = best * STEP_BYTES * arrays / (seconds / SLOTS * (1 - settling_share));
    if (best > 0)
      calibration->machine->saturated[mix] =
          (pm_bandwidth){.per_second = pm_round_digits(bandwidth, 3, round)};
  }
  return started;
}
