/* How much of each cache a program can use.  A read stream is timed on working sets from the middle
   of one level to the middle of the next, and a ramp is fitted to the times.  Pages fall in the
   sets of L2 by chance, and other guests take part of L3, so the ramp can start well before the
   nominal size.  L1 keeps its nominal edge. */
#include "tool/calibrate/calibration.h"

#include "base/number.h"

#include <math.h>

enum { STEPS_PER_DOUBLING = 2, FIT_STEPS_PER_DOUBLING = 8 };

/* The edge between two levels that differ by less than this factor is lost in the noise. */
static const double visible_step = 1.15;

typedef struct point {
  double bytes;
  const double *cycles;
} point;

typedef PM_ARRAY(point) curve;

struct pm_edge_timings {
  curve curves[PM_MAX_CACHES];
};

struct pm_edge_timings *pm_ask_edges(pm_calibration *calibration) {
  struct pm_edge_timings *t = PM_NEW(calibration->arena, struct pm_edge_timings, 1);
  const pm_stream_probe *read = calibration->probes.streams;
  uint32_t caches = pm_cache_count(calibration->machine);
  for (uint32_t level = 1; level < caches; level++) {
    bool last = level + 1 == caches;
    size_t end = last ? calibration->block_bytes / 2 : pm_bytes_for_level(calibration, level + 1);
    for (size_t bytes = pm_bytes_for_level(calibration, level); bytes < end;
         bytes = (size_t)((double)bytes * exp2(1.0 / STEPS_PER_DOUBLING)) + 1)
      *PM_PUSH(calibration->arena, t->curves[level]) =
          (point){(double)bytes, pm_ask_sweep(calibration, read, bytes, 0)};
    *PM_PUSH(calibration->arena, t->curves[level]) =
        (point){(double)end, pm_ask_sweep(calibration, read, last ? 0 : end, 0)};
  }
  return t;
}

static double ramp_error(const curve *points, double usable, double exceeded) {
  double near = *points->at[0].cycles;
  double far = *points->at[points->count - 1].cycles;
  double error = 0;
  PM_EACH(each, *points) {
    double missed = pm_min(1, pm_max(0, log(each->bytes / usable) / log(exceeded / usable)));
    error += fabs(log((near + missed * (far - near)) / *each->cycles));
  }
  return error;
}

static double kibibytes(double bytes) {
  return 1024 * ceil(pm_round_digits(bytes / 1024, 3, round));
}

static void fit_ramp(const curve *points, pm_cache *cache) {
  const point *last = &points->at[points->count - 1];
  int steps = (int)(log2(last->bytes / points->at[0].bytes) * FIT_STEPS_PER_DOUBLING);
  double least = INFINITY;
  if (*last->cycles < visible_step * *points->at[0].cycles)
    return;
  for (int from = 0; from < steps; from++)
    for (int to = from + 1; to <= steps; to++) {
      double usable = points->at[0].bytes * exp2((double)from / FIT_STEPS_PER_DOUBLING);
      double exceeded = points->at[0].bytes * exp2((double)to / FIT_STEPS_PER_DOUBLING);
      double error = ramp_error(points, usable, exceeded);
      if (error < least && usable <= cache->size_bytes) {
        least = error;
        cache->usable_bytes = kibibytes(usable);
        cache->exceeded_bytes = kibibytes(exceeded);
      }
    }
}

void pm_read_edges(pm_calibration *calibration, const struct pm_edge_timings *timings) {
  for (uint32_t level = 1; level < pm_cache_count(calibration->machine); level++)
    fit_ramp(&timings->curves[level], &calibration->machine->caches[level]);
}
