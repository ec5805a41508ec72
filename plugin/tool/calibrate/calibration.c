#include "tool/calibrate/calibration.h"

#include "base/number.h"

#include <math.h>

const double *pm_ask(pm_calibration *calibration, pm_batch batch, pm_trial trial, double units) {
  pm_request *request = PM_NEW(calibration->arena, pm_request, 1);
  *request = (pm_request){.trial = trial, .units = units};
  *PM_PUSH(calibration->arena, calibration->requests[batch]) = request;
  return &request->cycles;
}

/* A guest's share of the last cache may be far below its size, so that one gets a small set. */
size_t pm_bytes_for_level(const pm_calibration *calibration, uint32_t level) {
  const pm_cache *caches = calibration->machine->caches;
  if (level == 0)
    return (size_t)(caches[0].size_bytes * 5 / 8);
  double before = caches[level - 1].size_bytes;
  double own = caches[level].size_bytes + (caches[level].victim ? before : 0);
  return (size_t)pm_min(sqrt(before * own), 8 * before);
}

char *pm_cold_bytes(pm_calibration *calibration, size_t bytes) {
  if (calibration->cursor + bytes > calibration->block_bytes)
    calibration->cursor = 0;
  calibration->cursor += bytes;
  return calibration->block + calibration->cursor - bytes;
}

pm_duration pm_measured_time(double cycles) {
  return (pm_duration){.cycles = cycles >= 0.01 ? pm_round_digits(cycles, 3, round) : 0};
}

pm_bandwidth pm_measured_bandwidth(double bytes_per_cycle) {
  return (pm_bandwidth){.per_cycle = pm_round_digits(bytes_per_cycle, 3, round)};
}
