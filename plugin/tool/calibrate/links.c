/* Bandwidths and the overlap rule.  Each mix of streams is timed at each level.  Memory's time is
   fitted as a cost for each line read, one for each line written, and a delay that several streams
   share.  Then each known rule gets the link bandwidths that suit it best, by the product's own ECM
   model, and the rule with the least error wins. */
#include "tool/calibrate/calibration.h"

#include "base/number.h"
#include "cpu/ecm.h"

#include <math.h>

enum { MAX_MIXES = 16, BUSY_STEPS = 8, FIT_STEPS = 60 };

/* A later rule, or half duplex, must beat an earlier one by this factor. */
static const double clear_gain = 0.6;
static const char *const rules[] = {"max(T_OL, T_nOL, L2, L3, memory)",
                                    "max(T_OL, T_nOL + L2 + L3 + memory)",
                                    "max(T_OL, T_nOL + L2 + L3, memory)",
                                    "max(T_OL, T_nOL + L2, L3, memory)",
                                    "max(T_OL, T_nOL, L2 + L3, memory)",
                                    "max(T_OL, T_nOL, L2, L3 + memory)",
                                    "max(T_OL, T_nOL + max(L2, L3, memory))",
                                    "max(T_OL, T_nOL + L2.load + L3.load, L2, L3, memory)"};

struct pm_link_timings {
  const double *mixes[MAX_MIXES][PM_MAX_CACHES + 1];
  const double *busy_in_l1[BUSY_STEPS], *busy_in_memory[BUSY_STEPS];
};

static uint32_t rounds_at(int step) {
  return (uint32_t)round(2 * exp2(step / 2.0));
}

struct pm_link_timings *pm_ask_links(pm_calibration *calibration) {
  struct pm_link_timings *t = PM_NEW(calibration->arena, struct pm_link_timings, 1);
  uint32_t caches = pm_cache_count(calibration->machine);
  for (uint32_t mix = 0; mix < calibration->probes.stream_count; mix++)
    for (uint32_t level = 0; level <= caches; level++)
      t->mixes[mix][level] =
          pm_ask_sweep(calibration, &calibration->probes.streams[mix],
                       level < caches ? pm_bytes_for_level(calibration, level) : 0, 0);
  for (int step = 0; step < BUSY_STEPS; step++) {
    uint32_t rounds = rounds_at(step);
    t->busy_in_l1[step] =
        pm_ask_sweep(calibration, NULL, pm_bytes_for_level(calibration, 0), rounds);
    t->busy_in_memory[step] = pm_ask_sweep(calibration, NULL, 0, rounds);
  }
  return t;
}

typedef struct fit {
  pm_machine *machine;
  const pm_probes *probes;
  const struct pm_link_timings *timings;
  uint32_t level; /* whose timings count */
  double memory[3];
} fit;

enum { LINE_READ, LINE_WRITTEN, DELAY };

static double lines_read(const pm_stream_probe *probe) {
  return probe->reads + probe->writes + probe->updates;
}

static double lines_written(const pm_stream_probe *probe) {
  return probe->writes + probe->updates;
}

static pm_work work_of(const fit *f, uint32_t mix) {
  const pm_stream_probe *probe = &f->probes->streams[mix];
  const pm_machine *machine = f->machine;
  double in_l1 = *f->timings->mixes[mix][0];
  double loads = (double)(probe->reads + probe->updates) * PM_SWEEP_UNIT / probe->access_bytes;
  pm_work work = {
      .core = {.ports = in_l1, .loads = pm_min(in_l1, loads / machine->loads_per_cycle)}};
  for (uint32_t link = 0; link < f->level; link++) {
    work.traffic.load[link] = lines_read(probe) * PM_SWEEP_UNIT;
    work.traffic.store[link] = lines_written(probe) * PM_SWEEP_UNIT;
    work.traffic.streams[link] = lines_read(probe);
  }
  uint32_t last = pm_cache_count(machine) - 1;
  if (machine->caches[last].victim) {
    work.traffic.store[last - 1] = work.traffic.load[last - 1];
    work.traffic.load[last - 1] -= work.traffic.load[last];
  }
  return work;
}

static double ecm_error(const fit *f) {
  double error = 0;
  for (uint32_t mix = 0; mix < f->probes->stream_count; mix++) {
    pm_work work = work_of(f, mix);
    double cycles = pm_ecm(&work, f->machine, &(pm_inputs){0}, 1).single_core;
    error += fabs(log(cycles / *f->timings->mixes[mix][f->level]));
  }
  return error;
}

static double memory_error(const fit *f) {
  double error = 0;
  for (uint32_t mix = 0; mix < f->probes->stream_count; mix++) {
    const pm_stream_probe *probe = &f->probes->streams[mix];
    double cycles = f->memory[LINE_READ] * lines_read(probe) +
                    f->memory[LINE_WRITTEN] * lines_written(probe) + f->memory[DELAY];
    if (probe->access_bytes == f->probes->streams->access_bytes)
      error += pow(log(cycles / *f->timings->mixes[mix][f->level]), 2);
  }
  return error;
}

/* Scales each of the COUNT FIGURES up and down, by ever less, while that lowers the ERROR. */
static double descend(const fit *f, double (*error)(const fit *), double *const *figures,
                      int count) {
  double least = error(f);
  for (int step = 0; step < FIT_STEPS; step++)
    for (int move = 0; move < 2 * count; move++) {
      double before = *figures[move / 2];
      *figures[move / 2] *= exp((move % 2 ? -0.5 : 0.5) * pow(0.92, step));
      double now = error(f);
      if (now < least - 1e-9)
        least = now;
      else
        *figures[move / 2] = before;
    }
  return least;
}

static void fit_memory(fit *f) {
  static const double written[PM_MIXES] = {0, 1.0 / 4, 1.0 / 2, 1}; /* for each line read */
  pm_machine *machine = f->machine;
  f->level = pm_cache_count(machine);
  double alone = *f->timings->mixes[0][f->level];
  f->memory[LINE_READ] = alone * 0.8;
  f->memory[LINE_WRITTEN] = f->memory[DELAY] = alone * 0.2;
  descend(f, memory_error, (double *[]){&f->memory[0], &f->memory[1], &f->memory[2]}, 3);
  machine->stream_delay = pm_measured_time(f->memory[DELAY] * machine->line_bytes / PM_SWEEP_UNIT);
  for (int mix = 0; mix < PM_MIXES; mix++) {
    double bandwidth = PM_SWEEP_UNIT * (1 + written[mix]) /
                       (f->memory[LINE_READ] + written[mix] * f->memory[LINE_WRITTEN]);
    machine->single_core[mix] = pm_measured_bandwidth(bandwidth);
    if (pm_bytes_per_cycle(machine, machine->saturated[mix]) < bandwidth)
      machine->saturated[mix] = machine->single_core[mix];
  }
}

/* Finds how much the busy sweep exceeds both its parts where they are about equally long. */
static void fit_contention(const fit *f) {
  const struct pm_link_timings *t = f->timings;
  double memory = 3 * f->memory[LINE_READ] + f->memory[LINE_WRITTEN] + f->memory[DELAY];
  double least = INFINITY;
  for (int percent = 1; percent <= 100; percent++) {
    double error = 0;
    for (int step = 0; step < BUSY_STEPS; step++)
      error += fabs(log(pm_contend(*t->busy_in_l1[step],
                                   PM_PROBE_ROUND_SLOTS * rounds_at(step) / f->machine->issue_width,
                                   memory, percent / 100.0) /
                        *t->busy_in_memory[step]));
    if (error < least) {
      least = error;
      f->machine->contention = percent / 100.0;
    }
  }
}

/* Fits the link to the cache of F's level, and returns the error. */
static double fit_link(fit *f) {
  pm_cache *cache = &f->machine->caches[f->level];
  pm_cache best = *cache;
  double least = INFINITY;
  for (int full_duplex = 1; full_duplex >= 0; full_duplex--) {
    cache->full_duplex = full_duplex;
    cache->load = cache->store =
        (pm_bandwidth){.per_cycle = PM_SWEEP_UNIT / *f->timings->mixes[0][f->level]};
    /* Together first, since in a maximum neither helps alone. */
    double before = INFINITY;
    for (int step = 0; step < FIT_STEPS && ecm_error(f) < before; step++) {
      before = ecm_error(f);
      cache->load.per_cycle = cache->store.per_cycle *= 1.05;
    }
    double error =
        descend(f, ecm_error, (double *[]){&cache->load.per_cycle, &cache->store.per_cycle}, 2);
    if (error < clear_gain * least) {
      least = error;
      best = *cache;
    }
  }
  *cache = best;
  /* No link is wider than a line; a fit that says so found it hidden behind something else. */
  cache->load = pm_measured_bandwidth(pm_min(cache->load.per_cycle, 2 * f->machine->line_bytes));
  cache->store = pm_measured_bandwidth(pm_min(cache->store.per_cycle, 2 * f->machine->line_bytes));
  return least;
}

void pm_read_links(pm_calibration *calibration, const struct pm_link_timings *timings) {
  pm_machine trial = *calibration->machine;
  fit f = {.machine = &trial, .probes = &calibration->probes, .timings = timings};
  uint32_t caches = pm_cache_count(&trial);
  fit_memory(&f);
  fit_contention(&f);
  double least = INFINITY;
  for (size_t rule = 0; rule < PM_COUNT_OF(rules); rule++) {
    pm_overlap_parse(rules[rule], &trial.overlap);
    double error = 0;
    for (f.level = 1; f.level < caches; f.level++)
      error += fit_link(&f);
    error += ecm_error(&f);
    if (error < clear_gain * least) {
      least = error;
      *calibration->machine = trial;
    }
  }
}
